"""Rules for the source tree that import-linter cannot check."""

import re
from collections import Counter

from manual import PACKAGES, ROOT

SOURCES = [
    path.relative_to(ROOT)
    for package in PACKAGES
    for path in (ROOT / package).rglob("*")
    if path.suffix in (".py", ".js", ".css", ".html")
]


def test_no_folder_holds_more_than_16_modules():
    sizes = Counter(str(path.parent) for path in SOURCES if path.suffix in (".py", ".js"))
    assert sizes.keys() >= set(PACKAGES)
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}


def test_at_most_four_files_outside_workloads_folders_name_yard_or_audio():
    general = [path for path in SOURCES if "workloads" not in path.parent.parts]
    naming = [str(path) for path in general if re.search("yard|audio", (ROOT / path).read_text(), re.IGNORECASE)]
    assert general
    assert len(naming) <= 4, naming
