"""The state machine that recovers one call. It waits on task tokens, which adds no billed state transitions."""

from aws_cdk import Duration
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_stepfunctions as sfn
from aws_cdk import aws_stepfunctions_tasks as tasks
from constructs import Construct

from coatcheck.workloads.audio.models import Bounds

# These errors mean that a step's function failed to run. An error sent later through a task token is not retried.
_TRANSIENT = [
    "AttemptFailed",
    "Lambda.AWSLambdaException",
    "Lambda.SdkClientException",
    "Lambda.ServiceException",
    "Lambda.TooManyRequestsException",
    "Lambda.Unknown",
    "Sandbox.Timedout",
]
_COLD_START_SECONDS = 10  # This margin lets the function's own timeout, which is retried, come before the task's.


def state_machine(scope: Construct, function: lambda_.IFunction, bounds: Bounds) -> sfn.StateMachine:
    def task(step: str, result_path: str, *, wait_seconds: int | None = None) -> tasks.LambdaInvoke:
        token = {"token": sfn.JsonPath.task_token} if wait_seconds else {}
        timeout = Duration.seconds(wait_seconds or bounds.step_seconds + _COLD_START_SECONDS)
        state = tasks.LambdaInvoke(
            scope,
            step.replace("_", " ").capitalize(),
            lambda_function=function,
            payload=sfn.TaskInput.from_object({"step": step, "run": sfn.JsonPath.entire_payload, **token}),
            integration_pattern=sfn.IntegrationPattern.WAIT_FOR_TASK_TOKEN if wait_seconds else None,
            payload_response_only=not wait_seconds,
            result_path=result_path,
            task_timeout=sfn.Timeout.duration(timeout),
            retry_on_service_exceptions=False,  # CDK's default list of errors leaves out throttling.
        )
        state.add_retry(
            errors=_TRANSIENT, interval=Duration.seconds(2), max_attempts=4, jitter_strategy=sfn.JitterType.FULL
        )
        return state

    begin, finish = task("begin", "$"), task("finish", sfn.JsonPath.DISCARD)
    export = task("await_export", "$.found", wait_seconds=bounds.export_seconds)
    metadata, pauses = task("fetch_metadata", "$"), bounds.download_seconds // bounds.pause_seconds
    metadata.add_retry(
        errors=["Paused"], interval=Duration.seconds(bounds.pause_seconds), backoff_rate=1, max_attempts=pauses
    )
    download = task("await_download", "$", wait_seconds=bounds.download_seconds)
    fetch = sfn.Parallel(scope, "Fetch", result_path="$.fetched").branch(metadata, download)
    end = task("end", sfn.JsonPath.DISCARD)
    for state in (begin, export, fetch, finish):
        state.add_catch(end, result_path="$.error")
    needed = sfn.Choice(scope, "Is the audio missing?")
    needed.when(sfn.Condition.is_present("$.call"), export.next(fetch).next(finish))
    needed.otherwise(sfn.Succeed(scope, "Nothing to do"))
    return sfn.StateMachine(
        scope,
        "Machine",
        definition_body=sfn.DefinitionBody.from_chainable(begin.next(needed)),
        timeout=Duration.seconds(bounds.run_seconds),
        tracing_enabled=True,
    )
