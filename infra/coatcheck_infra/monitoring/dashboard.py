"""From the top: is it healthy, what is slow, what fails and why; then each workload, Lambda and the table."""

from collections.abc import Mapping, Sequence

from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_logs as logs
from constructs import Construct

from coatcheck_infra.monitoring.metrics import Signals
from coatcheck_lambdas.metrics import NAMESPACE, SERVICE, Metric

_PERCENTILES = ("p50", "p95", "p99")
_COLUMNS = 24
_FIELDS = "@timestamp, level, message, job_id, error_type, aws_error, function_name"
_QUERIES = {
    "One job": ('job_id = "PASTE-THE-ID"', "@timestamp asc"),
    "Errors": ('level = "ERROR"', "@timestamp desc"),
    "Failed jobs": ('message = "Job ended" and status = "FAILED"', "@timestamp desc"),
}


class Dashboard(Construct):
    def __init__(self, scope: Construct, id: str, signals: Signals) -> None:
        super().__init__(scope, id)
        self._signals, self._functions = signals, signals.base.functions.all
        self.board = cloudwatch.Dashboard(self, "Board")
        self._health()
        self._speed()
        self._failures()
        for runner in signals.runners:
            self._workload(runner.workload.name)
        self._platform()
        self._saved_queries()

    def _health(self) -> None:
        signals, alarms = self._signals, self._signals.base.alerts.alarms
        self._heading("Is it healthy?")
        by_state = cloudwatch.AlarmStatusWidgetSortBy.STATE_UPDATED_TIMESTAMP
        self.board.add_widgets(cloudwatch.AlarmStatusWidget(alarms=alarms, sort_by=by_state, width=_COLUMNS, height=5))
        self._row(
            {
                "Requests": [signals.api.metric_count()],
                "API errors": [signals.api_error_percent()],
                "Open jobs": signals.by_workload(Metric.OPEN, "Maximum"),
                "Overdue jobs": signals.by_workload(Metric.OVERDUE),
            }
        )

    def _speed(self) -> None:
        self._heading("What is slow?")
        latency = [self._signals.api.metric_latency(statistic=p, label=p) for p in _PERCENTILES]
        durations = {f"Job duration, {p} (s)": self._signals.by_workload(Metric.DURATION, p) for p in _PERCENTILES}
        self._row({"API latency, with long polls (ms)": latency, **durations})

    def _failures(self) -> None:
        self._heading("What fails, and why?")
        stage = self._signals.base.settings.stage
        series = f'{{{NAMESPACE},Stage,Workload,ErrorType}} MetricName="{Metric.FAILED}" Stage="{stage}"'
        by_type = cloudwatch.SearchExpression(expression=f"SEARCH('{series}', 'Sum')", label="")
        errors = [function.metric_errors(label=name) for name, function in self._functions.items()]
        failed = self._signals.by_workload(Metric.FAILED)
        self._row({"Failed jobs": failed, "By error type": [by_type], "Function errors": errors})
        names = [function.log_group.log_group_name for function in self._functions.values()]
        query = [f"fields {_FIELDS}", f"filter {_QUERIES['Errors'][0]}", "sort @timestamp desc", "limit 20"]
        self.board.add_widgets(
            cloudwatch.LogQueryWidget(title="Latest errors", log_group_names=names, query_lines=query, width=_COLUMNS)
        )

    def _workload(self, name: str) -> None:
        def counts(*metrics: Metric) -> list[cloudwatch.Metric]:
            return [self._signals.ours(metric, name) for metric in metrics]

        def spread(metric: Metric) -> list[cloudwatch.Metric]:
            return [self._signals.ours(metric, name, p, p) for p in _PERCENTILES]

        self._heading(f"Workload: {name}")
        jobs = counts(Metric.CREATED, Metric.COMPLETED, Metric.FAILED, Metric.CANCELLED, Metric.EXPIRED)
        graphs = {
            "Jobs": jobs,
            "Time in the queue (s)": spread(Metric.QUEUE_TIME),
            "Duration (s)": spread(Metric.DURATION),
        }
        if self._signals.base.settings.claude.serves(name):
            graphs["Claude's tokens"] = counts(Metric.INPUT_TOKENS, Metric.OUTPUT_TOKENS)
        self._row(graphs)
        if name == "audio":
            outcomes, times = counts(Metric.RECOVERED, Metric.ALREADY_PRESENT), spread(Metric.TIME_TO_RECOVER)
            self._row({"Outcomes": outcomes, "Time to recover (s)": times, "Polls": counts(Metric.POLLS)})

    def _platform(self) -> None:
        signals, functions = self._signals, self._functions.items()
        self._heading("Lambda and DynamoDB")
        throttles = [function.metric_throttles(label=name) for name, function in functions]
        running = [f.metric("ConcurrentExecutions", statistic="Maximum", label=name) for name, f in functions]
        cold = [*signals.by_workload(Metric.COLD_STARTS), signals.ours(Metric.COLD_STARTS, SERVICE, label=SERVICE)]
        self._row({"Throttles": throttles, "Concurrency": running, "Cold starts": cold})
        self._row(
            {
                "Capacity used": signals.of_table_and_indexes("Consumed{}CapacityUnits"),
                "Throttled": signals.of_table_and_indexes("{}ThrottleEvents"),
                "Failed conditions (races and quotas)": [signals.of_table("ConditionalCheckFailedRequests")],
            }
        )

    def _saved_queries(self) -> None:
        for name, (condition, order) in _QUERIES.items():
            logs.QueryDefinition(
                self,
                name,
                query_definition_name=f"Coatcheck-{self._signals.base.settings.stage}/{name}",
                query_string=logs.QueryString(fields=[_FIELDS], filter_statements=[condition], sort=order),
                log_groups=[function.log_group for function in self._functions.values()],
            )

    def _heading(self, text: str) -> None:
        self.board.add_widgets(cloudwatch.TextWidget(markdown=f"## {text}", width=_COLUMNS, height=1))

    def _row(self, graphs: Mapping[str, Sequence[cloudwatch.IMetric]]) -> None:
        width = _COLUMNS // len(graphs)
        self.board.add_widgets(
            *(cloudwatch.GraphWidget(title=title, left=list(metrics), width=width) for title, metrics in graphs.items())
        )
