"""The operator's alert topic, and the alarms and the budget that publish to it."""

from typing import Any

from aws_cdk import Stack
from aws_cdk import aws_budgets as budgets
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from constructs import Construct

from coatcheck_infra.settings import Settings

_Compare, _Missing = cloudwatch.ComparisonOperator, cloudwatch.TreatMissingData


class Alerts(Construct):
    def __init__(self, scope: Construct, id: str, settings: Settings) -> None:
        super().__init__(scope, id)
        self.alarms: list[cloudwatch.Alarm] = []
        self.topic = sns.Topic(self, "Topic", enforce_ssl=not settings.is_local)
        # The TLS policy replaces the default one, which is what lets alarms publish.
        self._let_publish("cloudwatch.amazonaws.com")
        if settings.alert_email:
            self.topic.add_subscription(subscriptions.EmailSubscription(settings.alert_email))
        if settings.monthly_budget:
            self._budget(settings.monthly_budget)

    def alarm(
        self, scope: Construct, id: str, metric: cloudwatch.IMetric, *, above: float, meaning: str, periods: int = 1
    ) -> None:
        """Add an alarm. Missing data does not trigger it, because an idle service reports nothing."""
        rule = {"comparison_operator": _Compare.GREATER_THAN_THRESHOLD, "treat_missing_data": _Missing.NOT_BREACHING}
        self._add(scope, id, meaning, metric=metric, threshold=above, evaluation_periods=periods, **rule)

    def alarm_on_silence(self, scope: Construct, id: str, metric: cloudwatch.IMetric, meaning: str) -> None:
        rule = {"comparison_operator": _Compare.LESS_THAN_THRESHOLD, "treat_missing_data": _Missing.BREACHING}
        self._add(scope, id, meaning, metric=metric, threshold=1, evaluation_periods=1, **rule)

    def grant_alert(self, function: lambda_.Function) -> None:
        function.add_environment("ALERT_TOPIC", self.topic.topic_arn)
        self.topic.grant_publish(function)

    def _add(self, scope: Construct, id: str, meaning: str, **rule: Any) -> None:
        runbook = f"Runbook: docs/operations.md, under {id.removesuffix('Alarm')}"
        self.alarms.append(cloudwatch.Alarm(scope, id, alarm_description=f"{meaning}. {runbook}", **rule))
        self.alarms[-1].add_alarm_action(actions.SnsAction(self.topic))

    def _let_publish(self, service: str) -> None:
        this_account = {"StringEquals": {"aws:SourceAccount": Stack.of(self).account}}
        self.topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal(service)],
                actions=["sns:Publish"],
                resources=[self.topic.topic_arn],
                conditions=this_account,
            )
        )

    def _budget(self, dollars: float) -> None:
        """Add a budget for the whole account. A budget by tag would need the tag to be activated by hand first."""
        self._let_publish("budgets.amazonaws.com")
        budget = budgets.CfnBudget
        notice = budget.NotificationWithSubscribersProperty(
            notification=budget.NotificationProperty(
                comparison_operator="GREATER_THAN", notification_type="ACTUAL", threshold=80
            ),
            subscribers=[budget.SubscriberProperty(subscription_type="SNS", address=self.topic.topic_arn)],
        )
        limit = budget.BudgetDataProperty(
            budget_type="COST", time_unit="MONTHLY", budget_limit=budget.SpendProperty(amount=dollars, unit="USD")
        )
        budget(self, "Budget", budget=limit, notifications_with_subscribers=[notice]).node.add_dependency(self.topic)
