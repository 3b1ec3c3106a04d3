"""`coatcheck`, on an emulator that loses and duplicates async events, and kills the proxy at its 50th text job.

usage: unreliable.py SEED ARGUMENTS...
"""

import itertools
import random
import sys
from contextlib import suppress

import psutil

LOST, DOUBLED = 0.1, 0.1


def running(function, processes):
    for process in processes:
        with suppress(psutil.Error):
            if function in process.environ().get("AWS_LAMBDA_FUNCTION_NAME", ""):
                yield process


def emulate(seed):
    from ministack.services import lambda_svc

    from coatcheck_infra.local import emulator, shims

    shims.install()
    chance, deliver = random.Random(seed), lambda_svc.invoke_async_with_retry

    text_jobs = itertools.count(1)

    def unreliably(function, event):
        if "TextWorker" in function["config"]["FunctionName"] and next(text_jobs) == 50:
            for proxy in running("Proxy", psutil.Process().children()):
                proxy.kill()
                print("chaos: proxy killed", flush=True)
        [copies] = chance.choices([0, 2, 1], [LOST, DOUBLED, 1 - LOST - DOUBLED])
        if copies != 1:
            print("chaos: lost" if copies == 0 else "chaos: doubled", flush=True)
        for _ in range(copies):
            deliver(function, event)

    lambda_svc.invoke_async_with_retry = unreliably
    emulator.main()


def command_line(seed):
    import coatcheck_cli
    from coatcheck.jobs.policy import Policy
    from coatcheck_infra import settings

    # Only the waits are shortened.
    hurried = {"policy": Policy(redispatch_seconds=4, grace_seconds=4)}
    settings.LOCAL_SETTINGS = settings.LOCAL_SETTINGS.model_copy(update=hurried)
    from coatcheck_infra.local import stack

    stack.EMULATOR = [__file__, "emulate", seed]
    coatcheck_cli.main()


if __name__ == "__main__":
    first = sys.argv.pop(1)
    emulate(sys.argv.pop(1)) if first == "emulate" else command_line(first)
