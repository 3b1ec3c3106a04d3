"""The commands, imports and settings of the release still stand. See tests/support/surface.py."""

import pkgutil
from functools import reduce

import pytest
from pydantic.alias_generators import to_snake
from pydantic_core import to_jsonable_python

import surface
from coatcheck_infra.settings import read_settings

COMMANDS, IMPORTS, DEFAULTS = map(surface.released, ("commands", "imports", "settings"))

# Every setting with a value other than its default. Those that are valid only together share an entry.
CHANGES = [
    {"stage": "shop", "workloads": ["coatcheck.workloads.text", "shout"], "architecture": "arm64"},
    {"allowedOrigins": ["https://app.example"], "requestsPerSecond": 7, "workerConcurrency": 3},
    {"kmsKeyArn": "arn:aws:kms:us-east-1:111111111111:key/1", "assetFolders": {"text": "models/other"}},
    {"alertEmail": "oncall@example.com", "monthlyBudget": 50, "expiriesPerHour": 7},
    {"claude.secretName": "key", "claude.url": "https://claude.example", "claude.workloads": ["text"]},
    {"claude.bedrock": True, "claude.model": "global.anthropic.some-model"},
    {"audio.providerUrl": "https://provider.example", "audio.secretName": "login", "audio.tenant": "shop"},
    {"audio.bucket": "calls", "audio.prefix": "in/", "audio.downloaderSecretName": "signing"},
    {"audio.downloadConcurrency": 3, "audio.bounds.gatherSeconds": 7, "audio.bounds.pollSeconds": [7, 8]},
    {"audio.bounds.maxPolls": 3, "audio.bounds.exportSeconds": 5000, "audio.bounds.downloadSeconds": 500},
    {"audio.bounds.stepSeconds": 7, "audio.bounds.runSeconds": 7000, "audio.bounds.overdueSeconds": 7},
    {"audio.bounds.pauseSeconds": 7},
    {"anonymous.perAddressPerMinute": 7, "anonymous.perAddressPerDay": 8, "anonymous.perDay": 9},
    {"webhooks.allowLoopback": True, "webhooks.timeoutSeconds": 7, "webhooks.firstRetrySeconds": 8},
    {"webhooks.concurrency": 12, "quotas.perMinute": 7, "quotas.perDay": 8},
    {"policy.openDays": 2, "policy.endedDays": 3, "policy.failedDays": 4},
    {"policy.redispatchSeconds": 7, "policy.graceSeconds": 8},
]


def nested(values):
    written = {}
    for path, value in values.items():
        *groups, name = path.split(".")
        reduce(lambda group, key: group.setdefault(key, {}), groups, written)[name] = value
    return written


def read_back(settings, paths):
    return {path: to_jsonable_python(reduce(getattr, map(to_snake, path.split(".")), settings)) for path in paths}


def test_commands_keep_their_arguments_and_flags():
    today = surface.commands()
    assert COMMANDS.keys() - today.keys() == set()
    for name, flags in COMMANDS.items():
        assert list(surface.losses(flags, today[name], is_input=True)) == [], name


@pytest.mark.parametrize("module", sorted({name.partition(":")[0] for name in IMPORTS}))
def test_imports_keep_their_names_fields_and_parameters(module):
    for name in (name for name in IMPORTS if name.startswith(f"{module}:")):
        assert list(surface.losses(IMPORTS[name], surface.python(name), is_input=True)) == [], name


def test_settings_keep_their_defaults():
    assert read_settings({}).anonymous is None
    assert read_back(read_settings({"anonymous": {}, "audio": {}}), DEFAULTS) == DEFAULTS
    assert read_back(read_settings(nested(DEFAULTS)), DEFAULTS) == DEFAULTS


def test_every_setting_can_be_changed():
    changed = {path for values in CHANGES for path, value in values.items() if value != DEFAULTS[path]}
    assert changed == DEFAULTS.keys()
    for values in CHANGES:
        assert read_back(read_settings(nested(values)), values) == values


def test_settings_can_be_built_in_python_from_the_released_classes():
    def build(name, **fields):
        return pkgutil.resolve_name(name)(**fields)

    bounds = build("coatcheck.workloads.audio.models:Bounds", max_polls=3)
    settings = build(
        "coatcheck_infra.settings:Settings",
        worker_concurrency=3,
        claude=build("coatcheck_infra.settings:ClaudeSettings", secret_name="key"),
        audio=build("coatcheck_infra.settings:AudioSettings", download_concurrency=3, bounds=bounds),
        anonymous=build("coatcheck.access.anonymous:AnonymousLimits", per_day=3),
        webhooks=build("coatcheck.webhooks:WebhookSettings", timeout_seconds=3),
        quotas=build("coatcheck.access.quotas:Limits", per_day=3),
        policy=build("coatcheck.jobs.policy:Policy", ended_days=3),
    )
    threes = ["workerConcurrency", "audio.downloadConcurrency", "audio.bounds.maxPolls", "anonymous.perDay"]
    threes += ["webhooks.timeoutSeconds", "quotas.perDay", "policy.endedDays"]
    expected = dict.fromkeys(threes, 3) | {"claude.secretName": "key"}
    assert read_back(settings, expected) == expected
