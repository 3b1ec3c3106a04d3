import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
IMPORTERS = [
    ".".join(path.relative_to(ROOT / top).with_suffix("").parts)
    for top in ("shared", "lambdas", "infra")
    for path in (ROOT / top).rglob("*.py")
    if re.search(r"^\s*(import|from) onnxruntime", path.read_text(), re.MULTILINE)
]

# Prints the variable at the moment of the import, and exits before onnxruntime is loaded.
WATCH = """
import importlib, os, sys

def on_import(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(on_import)
importlib.import_module(sys.argv[1])
"""


@pytest.mark.parametrize("given", [{}, {"ORT_DISABLE_TELEMETRY": "0"}])
def test_telemetry_is_off_before_onnxruntime_is_imported(given):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"} | given
    seen = {
        subprocess.check_output([sys.executable, "-c", WATCH, module], env=environment, text=True)
        for module in IMPORTERS
    }
    assert seen == {"1\n"}
