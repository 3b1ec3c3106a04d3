"""The built-in workloads' commands, demos and smoke jobs. `demo` and `smoke` prefer the first."""

from importlib import import_module

from coatcheck_cli.plugin import Plugin

PLUGINS: dict[str, Plugin] = {name: import_module(f"{__name__}.{name}").PLUGIN for name in ("text", "yard", "audio")}
