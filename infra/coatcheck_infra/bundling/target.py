"""The Python and the platform that a bundle is for."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LAMBDA_PYTHON = "3.13"
HOST_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


@dataclass(frozen=True)
class Target:
    python: str
    platform: str | None
    """The platform's name in uv, or None for this machine."""

    @classmethod
    def host(cls) -> "Target":
        return cls(HOST_PYTHON, None)

    @classmethod
    def aws(cls, architecture: str) -> "Target":
        # Lambda has glibc 2.34. An older tag would silently select older wheels.
        return cls(LAMBDA_PYTHON, f"{'aarch64' if architecture == 'arm64' else 'x86_64'}-manylinux_2_34")

    @property
    def interpreter(self) -> str | None:
        """The path of a Python that can compile bytecode for this target, if there is one."""
        return _find_python(self.python)


@cache
def _find_python(version: str) -> str | None:
    if version == HOST_PYTHON:
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for candidate in [shutil.which(f"python{version}"), *sorted(pyenv.glob(f"versions/{version}.*/bin/python"))]:
        # A pyenv shim is on the path even when it will not run.
        if candidate and subprocess.run([candidate, "-V"], capture_output=True).returncode == 0:
            return str(candidate)
    print(f"Warning: Python {version} was not found, so bundles are not precompiled and start slower.", file=sys.stderr)
    return None
