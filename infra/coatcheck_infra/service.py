"""The whole service, as one construct."""

from collections.abc import Sequence

from constructs import Construct

from coatcheck import workloads as registry
from coatcheck_infra.constructs.alerts import Alerts
from coatcheck_infra.constructs.api import Api
from coatcheck_infra.constructs.claude import ClaudeAccess
from coatcheck_infra.constructs.failures import Failures
from coatcheck_infra.constructs.foundation import Foundation, Runner
from coatcheck_infra.constructs.functions import Functions
from coatcheck_infra.constructs.live import Live
from coatcheck_infra.constructs.loader import Loader
from coatcheck_infra.constructs.storage import Storage
from coatcheck_infra.constructs.upkeep import Events, Sweeper
from coatcheck_infra.constructs.webhooks import Webhooks
from coatcheck_infra.constructs.worker import Worker
from coatcheck_infra.monitoring.alarms import Alarms
from coatcheck_infra.monitoring.dashboard import Dashboard
from coatcheck_infra.monitoring.metrics import Signals
from coatcheck_infra.problem import Problem
from coatcheck_infra.settings import ClaudeSettings, Settings
from coatcheck_infra.waivers import waive
from coatcheck_infra.workloads.audio.construct import Audio

_AUDIO = "coatcheck.workloads.audio"


class Coatcheck(Construct):
    """`workloads` names packages of your own, to run beside those in the settings."""

    def __init__(
        self, scope: Construct, id: str, settings: Settings | None = None, *, workloads: Sequence[str] = ()
    ) -> None:
        super().__init__(scope, id)
        settings = settings or Settings()
        # Audio is of no use without a provider.
        wanted = [name for name in (*settings.workloads, *workloads) if name != _AUDIO or settings.audio.provider_url]
        if not wanted:
            raise Problem(
                "The only workload is audio, which needs the settings audio.providerUrl and audio.secretName."
            )
        settings = settings.model_copy(update={"workloads": tuple(wanted)})
        try:
            declared = registry.load(settings.workloads)
        except (ImportError, ValueError) as error:
            raise Problem(f"A workload could not be loaded: {error}.") from error
        named = {*settings.asset_folders, *settings.claude.workloads} - {*ClaudeSettings().workloads}
        if unknown := named - declared.keys():
            raise Problem(f"The settings name a workload that this stage does not have: {', '.join(sorted(unknown))}.")
        self.storage = Storage(self, "Storage", settings)
        self.alerts = Alerts(self, "Alerts", settings)
        base = Foundation(settings, self.storage, Functions(self, "Functions", settings), self.alerts)
        self.failures = Failures(self, "Failures", base)
        packages = dict(zip(declared, dict.fromkeys(settings.workloads), strict=True))
        self.audio = Audio(self, base, self.failures) if packages.pop(Audio.workload.name, None) else None
        self.workers = [Worker(self, base, package, self.failures.queue) for package in packages.values()]
        runners: list[Runner] = [*self.workers, *filter(None, [self.audio])]
        claude = ClaudeAccess(self, "Claude", base)
        for worker in self.workers:
            if settings.claude.serves(worker.workload.name):
                claude.grant(worker.function)
        self.api = Api(self, "Api", base, runners)
        if self.audio:
            self.audio.grant_callbacks(self.api.proxy)
        self.sweeper = Sweeper(self, "Sweeper", base, runners)
        self.webhooks, self.live = Webhooks(self, "Webhooks", base), Live(self, "Live", base)
        self.webhooks.grant_secrets(self.api.proxy, "UpdateItem")
        self.live.grant_tickets(self.api.proxy)
        Events(self, "Events", base, self.webhooks, self.live)
        Loader(self, "Loader", base, runners)
        self.rest_api = self.api.rest_api
        """For a custom domain or a WAF."""
        signals = Signals(base, self.rest_api, runners, self.sweeper.function)
        Alarms(self, "Alarms", signals)
        self.dashboard = Dashboard(self, "Dashboard", signals)
        if not settings.is_local:
            waive(self)
