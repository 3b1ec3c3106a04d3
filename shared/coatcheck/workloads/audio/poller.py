"""Polls the provider for one group. It resumes the calls that a ready export covers, and orders one for the rest."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from coatcheck.logs import best_effort
from coatcheck.storage.table import Table, Write
from coatcheck.storage.table_keys import key
from coatcheck.workloads.audio.chains import Chain, Chains, PollEvent, Progress
from coatcheck.workloads.audio.models import HOUR, Bounds, ExportFiles, File
from coatcheck.workloads.audio.provider import MAX_RANGE_SECONDS, Export, Gone, Paused, Provider, Rejected, call_of
from coatcheck.workloads.audio.tokens import Wait, Waits, partition

log = logging.getLogger(__name__)

_EXPORT_PREFIX = "coatcheck-"
_REUSE_SECONDS = 20 * HOUR  # The provider keeps an export for a day.
_MAX_CRASHES = 3


@dataclass(frozen=True)
class Poller:
    table: Table
    waits: Waits
    chains: Chains
    provider: Provider
    bounds: Bounds
    alert: Callable[[str, str], None]

    def poll(self, poll_event: PollEvent) -> None:
        if chain := self._current(poll_event):
            try:
                progress, seconds = self._advance(chain)
            except Paused as pause:  # This does not count as a poll. Each call's own timeout limits the wait.
                progress, seconds = chain.progress, max(pause.seconds, self.bounds.pause_seconds)
            except (Rejected, Gone):
                progress, seconds = self._fail_calls(chain, "ProviderRejected"), self.bounds.gather_seconds
            self._schedule_next(poll_event, progress, seconds)
            export = progress.export or chain.progress.export
            log.info("Polled", extra={"export_id": export and export.id, "polls": progress.polls})
            with best_effort("Overdue calls were not reported"):
                self._report_overdue(poll_event.group)

    def after_crash(self, poll_event: PollEvent) -> None:
        """Schedule the next poll after Lambda gave up on one, because the crashed poll could not."""
        if chain := self._current(poll_event):
            progress = chain.progress.model_copy(update={"crashes": chain.progress.crashes + 1})
            if progress.crashes >= _MAX_CRASHES:
                progress = self._fail_calls(chain, "PollerCrashed")
            self._schedule_next(poll_event, progress, self.bounds.pause_seconds)

    def _report_overdue(self, group: str) -> None:
        """Alert the operator once for each overdue call, with one message for the group."""
        waits, limit = self.waits.for_export(group), time.time() - self.bounds.overdue_seconds
        if overdue := [wait for wait in waits if wait.since < limit and not wait.is_overdue]:
            jobs = ", ".join(wait.job_id for wait in overdue[:20])
            message = f"{len(overdue)} call(s) of {group} still wait for an export: {jobs}"
            self.alert("Coatcheck: calls are overdue", message)
            for wait in overdue:
                self.waits.mark_overdue(wait)

    def _current(self, poll_event: PollEvent) -> Chain | None:
        chain = self.chains.get(poll_event.group)
        if chain and chain.chain_id == poll_event.chain_id and chain.number <= poll_event.number:
            return chain
        log.info("A repeated or outdated poll was ignored")
        return None

    def _schedule_next(self, poll_event: PollEvent, progress: Progress, seconds: float) -> None:
        if not self.chains.close_if_idle(poll_event.group):
            self.chains.advance(poll_event, progress, seconds)

    def _advance(self, chain: Chain) -> tuple[Progress, float]:
        """Return the chain's new progress, and the seconds until its next poll."""
        progress = self._check_export(chain)
        unserved = self._resume_from_ready_exports(chain.group)
        if progress.export is None and unserved:
            start = min(wait.hour for wait in unserved)
            end = max(wait.hour for wait in unserved if wait.hour < start + MAX_RANGE_SECONDS) + HOUR
            name = f"{_EXPORT_PREFIX}{chain.chain_id}-{progress.exports}"
            try:
                export = self.provider.create_export(chain.group, name, start, end)
            except Rejected:  # The provider may have refused only the oldest hour, so fail just those calls.
                oldest = Export(id="", name=name, start=start, end=start + HOUR)
                return self._fail_calls(chain, "ProviderRejected", oldest), 1
            # A group runs one export at a time. Follow it if any of our chains started it, and otherwise wait.
            if export.name.startswith(_EXPORT_PREFIX):
                progress = Progress(export=export, exports=progress.exports)
        waiting = progress.export or unserved
        return progress, self.bounds.wait_before(progress.polls) if waiting else self.bounds.gather_seconds

    def _check_export(self, chain: Chain) -> Progress:
        export, polls = chain.progress.export, chain.progress.polls + 1
        if export is None:
            return Progress(exports=chain.progress.exports)
        match self.provider.state(chain.group, export.id):
            case "ready":
                ready = key(partition(chain.group), f"READY#{export.id}")
                self.table.put(Write(ready | export.to_dict() | {"ttl": int(time.time() + _REUSE_SECONDS)}))
                return Progress(exports=chain.progress.exports + 1)
            case "failed":
                return self._fail_calls(chain, "ExportFailed", export)
            case "expired":
                return self._fail_calls(chain, "ExportExpired", export)
            case "running" if polls >= self.bounds.max_polls:
                return self._fail_calls(chain, "ExportTimedOut", export)
        return Progress(export=export, polls=polls, exports=chain.progress.exports)

    def _resume_from_ready_exports(self, group: str) -> list[Wait]:
        """Resume the calls that a ready export covers, and return the others."""
        waiting = list(self.waits.for_export(group))
        values = {"group": partition(group), "ready": "READY#"}
        for item in self.table.query("#PK = :group AND begins_with(#SK, :ready)", values):
            export = Export.model_validate(item)
            covered = [wait for wait in waiting if export.covers(wait.hour)]
            if not covered or item["ttl"] <= time.time():
                continue
            try:
                served = self._resume_calls(group, export, covered)
                waiting = [wait for wait in waiting if wait.job_id not in served]
            except Gone:
                self.table.delete(key(item["PK"], item["SK"]))
        return waiting

    def _resume_calls(self, group: str, export: Export, waits: list[Wait]) -> set[str]:
        """List the export's files once, and resume or fail each call. Return the ids of those jobs."""
        files: dict[str, list[File]] = {wait.call_id: [] for wait in waits}
        for file in self.provider.files(group, export.id):
            files.get(call_of(file), []).append(file)
        served = set()
        for wait in waits:
            recordings = [file for file in files[wait.call_id] if file.name.endswith(".wav")]
            records = [file for file in files[wait.call_id] if file.name.endswith(".json")]
            if recordings:
                self.waits.succeed(wait, ExportFiles(export_id=export.id, recordings=recordings, records=records))
            elif export.requested_at < min(wait.since, wait.hour + 2 * HOUR):
                continue  # The call may have been in progress during that export, so it needs a new one.
            else:
                self.waits.fail(wait, "RecordingNotFound")
            served.add(wait.job_id)
            ids = {"job_id": wait.job_id, "dialog_group_id": wait.call_id, "export_id": export.id}
            log.info("Call served", extra=ids)
        return served

    def _fail_calls(self, chain: Chain, error: str, export: Export | None = None) -> Progress:
        """Fail the calls that `export` covers, or every waiting call if no export is given."""
        log.warning("Calls are failed: %s", error)
        for wait in list(self.waits.for_export(chain.group)):
            if export is None or export.covers(wait.hour):
                self.waits.fail(wait, error)
        return Progress(exports=chain.progress.exports + 1)
