"""The S3 folder of recordings. The provider normally delivers them there, and we add those that we recover."""

import hashlib
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from coatcheck.workloads.audio.models import Recording

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client

_RECOVERED_METADATA = {"source": "coatcheck"}


@dataclass(frozen=True)
class Recordings:
    s3: "S3Client"
    bucket: str
    prefix: str

    def of(self, call_id: str, *, include_recovered: bool) -> dict[str, Recording]:
        """Return a call's recordings by file name.

        Files that we recovered do not prove that the call is complete, because that run may have failed halfway.
        """
        found = {}
        for entry in self.s3.list_objects_v2(Bucket=self.bucket, Prefix=f"{self.prefix}{call_id}~").get("Contents", []):
            if entry["Key"].endswith(".wav") and entry["Size"]:
                stored = self.s3.get_object(Bucket=self.bucket, Key=entry["Key"])
                digest = hashlib.sha256()
                for chunk in stored["Body"].iter_chunks(1 << 20):
                    digest.update(chunk)
                if include_recovered or stored["Metadata"] != _RECOVERED_METADATA:
                    recording = Recording(key=entry["Key"], bytes=entry["Size"], sha256=digest.hexdigest())
                    found[entry["Key"].removeprefix(self.prefix)] = recording
        return found

    def put(self, name: str, audio: IO[bytes]) -> None:
        self.s3.put_object(
            Bucket=self.bucket,
            Key=self.prefix + name,
            Body=audio,
            ContentType="audio/wav",
            Metadata=_RECOVERED_METADATA,
        )
