import io
import time

import pytest
import time_machine

from coatcheck_lambdas import wiring
from harness import Service, moto_server


@pytest.fixture(scope="session")
def moto():
    with moto_server() as url:
        yield url


@pytest.fixture
def clock():
    """A clock that is stopped at 12:10 until a test shifts it."""
    with time_machine.travel(time.time() // 86_400 * 86_400 + 43_800, tick=False) as traveller:
        yield traveller


@pytest.fixture
def service(moto, clock):
    service = Service()
    yield service
    service.close()


@pytest.fixture
def log():
    stream = io.StringIO()
    before = wiring.logger.registered_handler.setStream(stream)
    yield stream
    wiring.logger.registered_handler.setStream(before)
