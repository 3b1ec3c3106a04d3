"""A stack that the release deployed is updated without losing data or an address. See tests/support/surface.py."""

from operator import attrgetter

import pytest
from aws_cdk import App, Stack

import surface
from coatcheck_infra.service import Coatcheck
from coatcheck_infra.settings import Settings

STACKS = surface.released("stacks")

# The attributes that docs/deploy.md shows, and the logical id that each has in a stack of the user's own.
ATTRIBUTES = {
    "rest_api": "JobsApiGateway9D6EE19D",
    "storage.table": "JobsStorageTable74CA0759",
    "failures.queue": "JobsFailuresQueueC3E1218F",
    "failures.dead_letters": "JobsFailuresDeadLetters2980E945",
    "webhooks.queue": "JobsWebhooksQueue9F5DA73B",
}


@pytest.mark.parametrize("stage", STACKS)
def test_stateful_resources_are_not_replaced(stage, request):
    old, today = STACKS[stage]["resources"], surface.stateful(request.getfixturevalue(stage))
    assert {logical_id: today.get(logical_id) for logical_id in old} == old


@pytest.mark.parametrize("stage", STACKS)
def test_stack_keeps_its_outputs(stage, request):
    assert set(STACKS[stage]["outputs"]) - request.getfixturevalue(stage).template["Outputs"].keys() == set()


def test_gateway_serves_every_route(deployed):
    resources = deployed.resources("ApiGateway::Resource")

    def path(reference):
        resource = resources.get(reference.get("Ref"), {}).get("Properties")
        return f"{path(resource['ParentId'])}/{resource['PathPart']}" if resource else ""

    methods = [method["Properties"] for method in deployed.resources("ApiGateway::Method").values()]
    served = {f"{method['HttpMethod']} {path(method['ResourceId']) or '/'}" for method in methods}
    if "POST /workloads/{name}/jobs" in served:
        served |= {f"POST /workloads/{name}/jobs" for name in surface.released("api")["requests"]}
    assert surface.released("api")["routes"].keys() - served == set()


def test_construct_keeps_its_attributes(tmp_path):
    """The construct is built, but not synthesized."""
    stack = Stack(App(outdir=str(tmp_path)), "Shop")
    service = Coatcheck(stack, "Jobs", settings=Settings(stage="shop", workloads=("probe",)), workloads=[])
    ids = {name: stack.resolve(attrgetter(name)(service).node.default_child.logical_id) for name in ATTRIBUTES}
    assert ids == ATTRIBUTES
