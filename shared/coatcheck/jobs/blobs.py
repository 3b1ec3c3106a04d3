"""Inputs and outputs: items beside the job when small, objects in the bucket when large."""

from dataclasses import dataclass

from coatcheck.errors import NotFound
from coatcheck.jobs.job import DAY, Blob, Job
from coatcheck.storage import table_keys
from coatcheck.storage.bucket import Bucket, Stored
from coatcheck.storage.table import Table, Write

PREFIX = "jobs/"
_UPLOAD = "upload"
MAX_ITEM_BYTES = 32_000
SPARE_DAYS = 7
"""Blobs go when their job goes. Should that be missed, they expire this long after the job's last possible day."""


def locate(path: str, content: bytes) -> Blob:
    """Bytes that are not text go to the bucket too, because API Gateway would serve them as base64."""
    return Blob(path=path, size=len(content), in_bucket=len(content) > MAX_ITEM_BYTES or as_text(content) is None)


def as_text(content: bytes) -> str | None:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return None


@dataclass(frozen=True)
class Blobs:
    table: Table
    bucket: Bucket

    def stage(self, job: Job, blob: Blob, content: bytes) -> list[Write]:
        """Upload a large blob now. For a small one, return the write that must go with the job's own."""
        if blob.in_bucket:
            self.bucket.put(_object_key(job.job_id, blob.path), content)
            return []
        life = job.terms.keep_open + max(job.terms.keep_ended, job.terms.keep_failed) + SPARE_DAYS * DAY
        return [Write(table_keys.blob(job.job_id, blob.path) | {"content": content, "ttl": int(job.created_at + life)})]

    def read(self, job: Job, blob: Blob) -> bytes:
        if blob.in_bucket:
            content = self.bucket.get(_object_key(job.job_id, blob.path))
        else:
            content = (self.table.get(table_keys.blob(job.job_id, blob.path)) or {}).get("content")
        if content is None:
            raise NotFound("The job was deleted")
        return content

    def link(self, job: Job, blob: Blob, save_as: str | None = None) -> str:
        return self.bucket.link(_object_key(job.job_id, blob.path), save_as)

    def keep_upload(self, job: Job, upload: Stored) -> None:
        self.bucket.copy(upload, _object_key(job.job_id, _UPLOAD))

    def find_upload(self, job: Job) -> Stored | None:
        return self.bucket.find(_object_key(job.job_id, _UPLOAD))

    def read_upload(self, job: Job) -> bytes | None:
        return self.bucket.get(_object_key(job.job_id, _UPLOAD))

    def erase(self, job_id: str) -> None:
        """Remove all that belongs to a job which is gone, whichever attempt wrote it."""
        for item in self.table.query("#PK = :job", {"job": table_keys.job_items(job_id)}, attributes="#PK, #SK"):
            self.table.delete(item)
        self.bucket.delete_under(_object_key(job_id, ""))


def _object_key(job_id: str, path: str) -> str:
    return f"{PREFIX}{job_id}/{path}"
