"""Records a release's surface, which the tests named test_release.py hold later code to.

usage: PYTHONPATH=tests/support python tests/benchmarks/record_surface.py NEW_FOLDER

Run it at the released commit. Never record over an earlier release.
"""

import inspect
import json
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType

import surface
from assembly import CLAUDE, PROVIDER, ROOT, Assembly
from coatcheck_infra.settings import LOCAL_SETTINGS, read_settings
from harness import Service, moto_server
from isolation import isolate

WHOLE_MODULES = ["coatcheck", "coatcheck.client", "coatcheck.errors", "coatcheck.workload", "coatcheck.model"]
SINGLE_NAMES = [
    "coatcheck.breaker:Breaker",
    "coatcheck.breaker:BreakerOpen",
    "coatcheck.claude:Claude",
    "coatcheck.claude:ClaudeError",
    "coatcheck.errors:OUR_FAULT",
    "coatcheck.workload:Source",
]
INTERNAL = ["coatcheck.client:JobView.of"]


def public_names():
    yield from SINGLE_NAMES
    for module in map(import_module, WHOLE_MODULES):
        own = [name for name, value in vars(module).items() if inspect.getmodule(value) is module and name[0] != "_"]
        yield from (f"{module.__name__}:{name}" for name in getattr(module, "__all__", own))
    for package in surface.WORKLOADS:
        workload = import_module(package).WORKLOAD
        for model in (workload.request, workload.result):
            names = [model.__name__, *model.model_json_schema().get("$defs", ())]
            yield from (f"{model.__module__}:{name}" for name in names)


def imports():
    for name in public_names():
        yield name, surface.python(name)
        thing = pkgutil.resolve_name(name)
        for member, value in vars(thing).items() if inspect.isclass(thing) and name != "coatcheck:Client" else ():
            is_public = member[0] != "_" or member in ("__enter__", "__exit__")
            is_field = member in inspect.get_annotations(thing)
            is_method = isinstance(value, property | classmethod | FunctionType) and not is_field
            if is_public and is_method and f"{name}.{member}" not in INTERNAL:
                yield f"{name}.{member}", surface.python(f"{name}.{member}")


def flat(group, prefix=""):
    for name, value in group.items():
        yield from flat(value, f"{prefix}{name}.") if value and isinstance(value, dict) else [(prefix + name, value)]


def stack(stage, settings):
    with TemporaryDirectory() as folder:
        context = json.dumps({"stage": stage, "stages": {stage: settings}})
        environment = os.environ | {"CDK_OUTDIR": folder, "CDK_CONTEXT_JSON": context}
        subprocess.run([sys.executable, "app.py"], cwd=ROOT, env=environment, check=True)
        assembly = Assembly(Path(folder), stage)
        return {"outputs": sorted(assembly.template["Outputs"]), "resources": surface.stateful(assembly)}


def lines(value, depth, indent=""):
    """JSON with a line for each entry, down to that depth."""
    if not (depth and value and isinstance(value, dict)):
        return json.dumps(value)
    entries = (f"{indent} {json.dumps(key)}: {lines(inner, depth - 1, indent + ' ')}" for key, inner in value.items())
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


def main(folder):
    isolate(os.environ)
    with moto_server():
        os.environ["WORKLOADS"] = ",".join(surface.WORKLOADS)
        document = Service().call("GET", "/openapi.json").json()
    local = LOCAL_SETTINGS.to_dict()
    stacks = {
        "deployed": stack("dev", {"claude": CLAUDE, "audio": PROVIDER}),
        "local": stack("local", local | {"claude": CLAUDE, "audio": local["audio"] | PROVIDER}),
    }
    parts = {
        "api": lines(surface.api(document), 3),
        "commands": lines(surface.commands(), 2),
        "imports": lines(dict(imports()), 1),
        "settings": lines(dict(flat(read_settings({"anonymous": {}}).model_dump(mode="json"))), 1),
        "stacks": lines(stacks, 3),
    }
    Path(folder).mkdir()
    for name, text in parts.items():
        Path(folder, f"{name}.json").write_text(f"{text}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
