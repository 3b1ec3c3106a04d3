"""Describes the public interface, and reports what an earlier description had that is now gone.

A field, parameter or flag is described by words: its types, `=value` for each choice, `#Name` for a schema, and
`required`. `tests/benchmarks/record_surface.py` wrote the release's description with these functions.
"""

import inspect
import json
import pkgutil
from enum import Enum
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path, PurePath
from typing import get_args

import typer.main
from pydantic import BaseModel

RECORD = Path(__file__).parents[1] / "fixtures" / "release-2077105"
WORKLOADS = [f"coatcheck.workloads.{name}" for name in ("text", "yard", "audio")]


def released(part):
    return json.loads((RECORD / f"{part}.json").read_text())


def losses(old, new, *, is_input, schemas=({}, {})):
    """Yield each change that breaks a user of `old`. Schemas are matched by position, so they may be renamed."""
    for name in sorted(old.keys() | new.keys()):
        was, now = set(old.get(name, "").split()), set(new.get(name, "").split())
        if is_input and "required" in now - was:
            yield f"{name} is now required"
        if name not in new:
            yield f"{name} is gone"
            continue
        for word in sorted(was - {"required"} if is_input else was):
            if word.startswith("#"):
                candidates = [schemas[1][other[1:]] for other in now if other.startswith("#")]
                found = [list(losses(schemas[0][word[1:]], c, is_input=is_input, schemas=schemas)) for c in candidates]
                yield from (f"{name}: {loss}" for loss in min(found, key=len, default=["is no object"]))
            elif word not in now:
                yield f"{name} has lost '{word}'"


def api(document):
    """The routes, the workloads and the schemas of an OpenAPI document."""
    definitions = document["components"]["schemas"]

    def words(schema):
        if name := schema.get("$ref", "").rpartition("/")[2]:
            return [f"#{name}"] if "properties" in definitions[name] else words(definitions[name])
        inner = [*schema.get("anyOf", []), *schema.get("oneOf", []), *filter(None, [schema.get("items")])]
        choices = schema.get("enum", [schema["const"]] if "const" in schema else [])
        types = kind if isinstance(kind := schema.get("type"), list) else [kind]
        return [*types, *(f"={choice}" for choice in choices), *(w for part in inner for w in words(part))]

    def field(schema, is_required=False):
        return _joined(is_required and "required", *(word for word in words(schema) if word != "null"))

    def content(body):
        return {kind: field(entry.get("schema", {})) for kind, entry in body.get("content", {}).items()}

    def route(operation):
        parameters = {f"{p['in']} {p['name']}": field(p["schema"], p.get("required")) for p in operation["parameters"]}
        replies = {
            f"{status} {kind}".strip(): body
            for status, reply in operation["responses"].items()
            for kind, body in (content(reply) or {"": ""}).items()
        }
        request = parameters | content(operation.get("requestBody", {}))
        return {"public": operation.get("security") == [], "request": request, "replies": replies}

    declared = [import_module(package).WORKLOAD for package in WORKLOADS]
    return {
        "routes": {
            f"{method.upper()} {path}": route(operation)
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
        },
        "requests": {workload.name: f"#{workload.request.__name__}" for workload in declared},
        "results": {workload.name: f"#{workload.result.__name__}" for workload in declared},
        "schemas": {
            name: {key: field(value, key in schema.get("required", ())) for key, value in schema["properties"].items()}
            for name, schema in definitions.items()
            if "properties" in schema
        },
    }


def commands():
    """The arguments and flags of each command of the installed `coatcheck`."""
    [script] = entry_points(group="console_scripts", name="coatcheck")
    return dict(_commands("coatcheck", typer.main.get_command(import_module(script.module).app)))


def _commands(name, command):
    arguments = [parameter for parameter in command.params if not parameter.opts[0].startswith("-")]
    flags = {}
    for parameter in command.params:
        default = parameter.default.value if isinstance(parameter.default, Enum) else parameter.default
        words = _joined(
            parameter.required and "required",
            "switch" if getattr(parameter, "is_flag", False) else "value",
            (parameter.multiple or parameter.nargs == -1) and "repeated",
            isinstance(default, str | int | float | PurePath) and default and f"default={default}",
            *(f"={choice}" for choice in _choices(parameter.type_descriptor.annotation)),
        )
        spellings = [*parameter.opts, *parameter.secondary_opts]
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
        flags |= dict.fromkeys(spellings, words)
    yield name, flags
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _choices(annotation):
    if isinstance(annotation, str):
        return [annotation]
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [member.value for member in annotation]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def python(name):
    """What `module:attribute` takes: a model's fields, an enum's values, or a callable's parameters."""
    thing = pkgutil.resolve_name(name)
    if isinstance(thing, type) and issubclass(thing, BaseModel):
        return {key: "required" if field.is_required() else "" for key, field in thing.model_fields.items()}
    if isinstance(thing, type) and issubclass(thing, Enum):
        return {member.name: f"={member.value}" for member in thing}
    described = {}
    if isinstance(thing, type) and issubclass(thing, Exception):
        described["caught as"] = _joined(*(base.__name__ for base in thing.__mro__[1:-3]))
    function = thing.__init__ if isinstance(thing, type) else thing
    is_python = inspect.isfunction(function) or inspect.ismethod(function)
    parameters = inspect.signature(function).parameters.values() if is_python else ()
    named = [p for p in parameters if p.name != "self" and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    for position, parameter in enumerate(named, 1):
        described[parameter.name] = _joined(
            parameter.default is parameter.empty and "required",
            parameter.kind is not parameter.KEYWORD_ONLY and f"position={position}",
            isinstance(parameter.default, int | float) and f"default={parameter.default}",
        )
    return described


# For each kind of resource that holds data or has an address that users keep, the properties whose change replaces it.
STATEFUL = {
    "DynamoDB::Table": ["TableName", "KeySchema", "LocalSecondaryIndexes"],
    "DynamoDB::GlobalTable": ["TableName", "KeySchema", "LocalSecondaryIndexes"],
    "S3::Bucket": ["BucketName"],
    "SQS::Queue": ["QueueName", "FifoQueue"],
    "SNS::Topic": ["TopicName", "FifoTopic"],
    "ApiGateway::RestApi": [],
    "ApiGateway::Stage": ["RestApiId", "StageName"],
    "ApiGatewayV2::Api": ["ProtocolType"],
    "ApiGatewayV2::Stage": ["ApiId", "StageName"],
    "StepFunctions::StateMachine": ["StateMachineName", "StateMachineType"],
    "Logs::LogGroup": ["LogGroupName"],
}


def stateful(assembly):
    """By logical id, each such resource's type and those properties."""
    return {
        logical_id: {"Type": resource["Type"]}
        | {key: value for key, value in resource.get("Properties", {}).items() if key in properties}
        for kind, properties in STATEFUL.items()
        for logical_id, resource in assembly.resources(kind).items()
    }


def _joined(*words):
    return " ".join(dict.fromkeys(filter(None, words)))
