"""The alarms that span the service. A queue's or a function's own stand beside it. docs/operations.md has a runbook."""

from aws_cdk import Duration
from constructs import Construct

from coatcheck.workload import Workload
from coatcheck_infra.monitoring.metrics import Signals, total
from coatcheck_lambdas.metrics import Metric


class Alarms(Construct):
    def __init__(self, scope: Construct, id: str, signals: Signals) -> None:
        super().__init__(scope, id)
        alerts = signals.base.alerts
        throttles = total(signals.of_table_and_indexes("{}ThrottleEvents"), "Throttles")
        alerts.alarm(self, "TableThrottled", throttles, above=0, meaning="DynamoDB throttled a request")
        errors = signals.api_error_percent()
        alerts.alarm(self, "ApiErrors", errors, above=1, meaning="Over 1% of the API's answers are 5xx")
        sweeps = signals.sweeper.metric_invocations()
        alerts.alarm_on_silence(self, "SweeperSilent", sweeps, "The sweeper has not run for 5 minutes")
        for runner in signals.runners:
            _watch_jobs(Construct(self, runner.workload.name), runner.workload, signals)


def _watch_jobs(scope: Construct, workload: Workload, signals: Signals) -> None:
    name, alarm, settings = workload.name, signals.base.alerts.alarm, signals.base.settings
    # A state machine's job waits on others for most of its time.
    slow = 300 if workload.runner else settings.audio.bounds.export_seconds / 2
    duration = signals.ours(Metric.DURATION, name, "Average")
    alarm(scope, "SlowJobs", duration, above=slow, meaning=f"{name} jobs take over {slow / 60:.0f} minutes on average")
    overdue = signals.ours(Metric.OVERDUE, name)
    alarm(scope, "OverdueJobs", overdue, above=0, periods=2, meaning=f"{name} jobs keep needing the sweeper")
    expired = signals.ours(Metric.EXPIRED, name).with_(period=Duration.hours(1))
    alarm(scope, "ManyExpired", expired, above=settings.expiries_per_hour, meaning=f"Unusually many {name} jobs expire")
