"""Gets a workload's files at build time, so that its worker never needs the internet."""

import hashlib
import os
import shutil
import sys
import urllib.request
from functools import partial
from pathlib import Path

from coatcheck.workload import Assets, Download
from coatcheck_infra.bundling.cache import cached
from coatcheck_infra.problem import Problem


def fetch(assets: Assets, folder: Path | str | None = None) -> dict[str, Path]:
    """Return each file's path by name. Files from the user's own folder are not checked against the hashes."""
    folder = folder or os.environ.get(assets.folder_variable)
    try:
        if folder:
            return _in_folder(assets, Path(folder))
        return {
            name: cached(name, [download.sha256], partial(_download, download, assets.folder_variable))
            for name, download in assets.files.items()
        }
    except Problem as problem:
        if assets.without is None:
            raise
        print(f"Warning: {assets.without}. {problem}", file=sys.stderr)
        return {}


def _in_folder(assets: Assets, folder: Path) -> dict[str, Path]:
    files = {name: folder / name for name in assets.files if (folder / name).is_file()}
    # If the files are optional, accept a folder that has only some of them.
    if (missing := assets.files.keys() - files) and not (files and assets.without):
        raise Problem(f"The folder {folder} lacks {' and '.join(sorted(missing))}.")
    return files


def _download(download: Download, folder_variable: str, path: Path) -> None:
    print(f"Downloading {download.url}", file=sys.stderr)
    remedy = f"set {folder_variable} to a folder that holds {path.name}"
    try:
        with urllib.request.urlopen(download.url, timeout=60) as reply, path.open("wb") as file:
            shutil.copyfileobj(reply, file)
    except OSError as error:
        raise Problem(f"Could not download {download.url} ({error}); try again, or {remedy}.") from None
    if hashlib.sha256(path.read_bytes()).hexdigest() != download.sha256:
        raise Problem(f"{download.url} does not have the expected SHA-256; try again, or {remedy}.")
