"""The text worker, and the API's access to codebooks. A job carries its codebook, so the worker needs none."""

from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from coatcheck.workloads.text.codebooks.store import ITEM_KIND, PREFIX
from coatcheck_infra.constructs.failures import Failures
from coatcheck_infra.constructs.foundation import Foundation
from coatcheck_infra.constructs.worker import Worker


class TextWorker(Worker):
    def __init__(self, scope: Construct, base: Foundation, package: str, failures: Failures) -> None:
        super().__init__(scope, base, package, failures)
        self._storage = base.storage

    def grant_routes(self, proxy: lambda_.Function, status: lambda_.Function) -> None:
        self._storage.grant_items(proxy, [ITEM_KIND], "GetItem", "Query", "PutItem", "DeleteItem")
        self._storage.grant_objects(proxy, PREFIX, "GetObject", "PutObject", "DeleteObject")
        self._storage.grant_items(status, [ITEM_KIND], "GetItem", "Query")
        self._storage.grant_objects(status, PREFIX, "GetObject")
