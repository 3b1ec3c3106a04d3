"""Corrects the ways in which MiniStack differs from AWS that matter to us."""

import contextvars
import json
import os
import re
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ministack.core import lambda_runtime
from ministack.services import dynamodb, eventbridge, lambda_svc, scheduler
from ministack.services.cloudformation import provisioners

from coatcheck_infra.local import speedups

Record = dict[str, Any]


def install() -> None:
    speedups.install()
    hide_the_hosts_packages()
    lambda_svc.invoke_async_with_retry = invoke_async
    eventbridge._dispatch_to_lambda = deliver_schedule
    scheduler._SCHEDULE_TICK_INTERVAL = 0.2  # The default of 10 s is too slow for the local stage's polls.
    report_error_types()
    stream_ttl_deletions()
    give_websockets_a_loopback_address()
    lambda_runtime.get_or_create_worker = websocket_worker
    stub_monitoring_resources()


def hide_the_hosts_packages() -> None:
    """Hide the host's packages from handlers, so that a missing dependency fails here as it would on AWS."""
    standard_library = str(Path(os.__file__).parent)
    keep = f"sys.path[:] = [p for p in sys.path if p.startswith({standard_library!r}) and '-packages' not in p]"
    lambda_runtime._PYTHON_WORKER_SCRIPT = f"import sys; {keep}\n{lambda_runtime._PYTHON_WORKER_SCRIPT}"


_slots: dict[tuple[str, int], threading.Semaphore] = {}


def invoke_async(function: Record, event: Record) -> None:
    """As on AWS, a retry keeps its request id, and an event waits for a free slot without using up its retries."""
    config = function["config"]
    name, reserved = config["FunctionName"], lambda_svc._reserved_concurrency(function, config) or 1000
    slots = _slots.setdefault((name, reserved), threading.Semaphore(reserved))
    options = function.get("event_invoke_config") or function.get("event_invoke_configs", {}).get("$LATEST", {})
    expiry = time.time() + int(options.get("MaximumEventAgeInSeconds", 21_600))
    request_id = str(uuid.uuid4())

    def deliver() -> None:
        result: Record = {}
        for attempt in range(int(options.get("MaximumRetryAttempts", 2)) + 1):
            time.sleep(attempt)  # AWS waits this many minutes.
            if not slots.acquire(timeout=max(expiry - time.time(), 0)):
                break
            try:
                result = lambda_svc._execute_function_dispatch(function, config, event, request_id, time.time())
            finally:
                slots.release()
            if not result.get("error"):
                return
        if destination := options.get("DestinationConfig", {}).get("OnFailure", {}).get("Destination"):
            lambda_svc._route_async_failure(destination, name, event, result)

    threading.Thread(target=contextvars.copy_context().run, args=(deliver,), daemon=True).start()


def deliver_schedule(arn: str, payload: str) -> None:
    """Invoke a scheduled function as AWS does, with retries and a failure destination. MiniStack calls it only once."""
    function, config, _ = lambda_svc._get_func_record_for_ref(arn)
    lambda_svc.invoke_async_with_retry(lambda_svc._execution_record_for_config(function, config), json.loads(payload))


def report_error_types() -> None:
    """Report an exception's real name, so that a state machine can retry by name.

    MiniStack calls every exception Runtime.HandlerError.
    """
    execute = lambda_svc._execute_function_warm

    def execute_and_name(*arguments: Any) -> Record:
        result: Record = execute(*arguments)
        if result.get("error") and (raised := re.findall(r"^[\w.]+\.(\w+): ", result.get("log", ""), re.MULTILINE)):
            result["body"]["errorType"] = raised[-1]
        return result

    lambda_svc._execute_function_warm = execute_and_name


def stream_ttl_deletions() -> None:
    """Write a stream record for each TTL deletion, marked as DynamoDB's own. MiniStack writes none."""
    remove, build = dynamodb._remove_item, dynamodb._build_change_record

    def by_ttl() -> bool:
        return threading.current_thread().name == "dynamodb-ttl-reaper"

    def remove_and_stream(table: Record, partition: str, sort: str) -> Record | None:
        item: Record | None = remove(table, partition, sort)
        if item and by_ttl():
            dynamodb._emit_stream_event(table["TableName"], "REMOVE", item, None)
        return item

    def build_with_identity(*arguments: Any) -> Record:
        identity = {"userIdentity": {"type": "Service", "principalId": "dynamodb.amazonaws.com"}}
        return {**build(*arguments), **(identity if by_ttl() else {})}

    dynamodb._remove_item, dynamodb._build_change_record = remove_and_stream, build_with_identity


def give_websockets_a_loopback_address() -> None:
    """Address a WebSocket API by path. MiniStack gives it a subdomain of 127.0.0.1, which does not resolve."""
    handlers = provisioners._RESOURCE_HANDLERS["AWS::ApiGatewayV2::Api"]

    def by_path(provision: Callable[..., tuple[str, Record]]) -> Callable[..., tuple[str, Record]]:
        def provision_and_rename(*arguments: Any, **options: Any) -> tuple[str, Record]:
            api_id, attributes = provision(*arguments, **options)
            endpoint = f"ws://127.0.0.1:{os.environ['GATEWAY_PORT']}/_aws/execute-api/{api_id}"
            return api_id, attributes | {"ApiEndpoint": endpoint}

        return provision_and_rename

    handlers.update(create=by_path(handlers["create"]), update=by_path(handlers["update"]))


def websocket_worker(name: str, config: Record, *_: object, **__: object) -> SimpleNamespace:
    """Invoke a WebSocket route's function in the normal way. MiniStack's shortcut drops the function's log."""

    def invoke(event: Record, request_id: str) -> Record:
        function, _, _ = lambda_svc._get_func_record_for_ref(config["FunctionArn"])
        result = lambda_svc._execute_function_dispatch(function, config, event, request_id, time.time())
        return {"status": "error" if result.get("error") else "ok", "result": result.get("body")}

    return SimpleNamespace(invoke=invoke)


def stub_monitoring_resources() -> None:
    """Create alarms, budgets and saved queries as stubs. MiniStack refuses some of them, and none would do anything."""

    def create(logical_id: str, *_: object) -> tuple[str, Record]:
        return logical_id, {"Arn": f"arn:aws:cloudwatch:us-east-1:000000000000:alarm:{logical_id}"}

    for kind in ("AWS::Logs::QueryDefinition", "AWS::Budgets::Budget", "AWS::CloudWatch::Alarm"):
        provisioners._RESOURCE_HANDLERS[kind] = {"create": create, "delete": lambda *_: None}
