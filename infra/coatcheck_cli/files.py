"""Reads and writes the files named on the command line."""

import os
from pathlib import Path

from coatcheck_infra.problem import Problem


def read(file: Path) -> bytes:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise Problem(f"Cannot read {file}: {error.strerror}.") from None
    if not content:
        raise Problem(f"{file} is empty.")
    return content


def check_output(file: Path, inputs: list[Path]) -> None:
    """Check the output path before the job runs, so that no work is wasted."""
    if file.suffix.lower() not in (".html", ".xlsx", ".csv", ".json"):
        raise Problem("--out must end in .html or .xlsx for a report, .csv for a row per answer, or .json.")
    if file.exists() and any(file.samefile(other) for other in inputs):
        raise Problem(f"--out would overwrite the answers in {file}; choose another name.")
    if file.is_dir() or not file.parent.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise Problem(f"Cannot write {file}: it must be a file in a folder that exists and may be written to.")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise Problem(f"Cannot create {folder}: {error.strerror}.") from None


def write(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise Problem(f"Cannot write {file}: {error.strerror}.") from None
