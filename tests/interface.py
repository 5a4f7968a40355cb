"""Every name that a program can depend on, one a line, as in stored/0.1.0/interface.txt."""

import dataclasses
import inspect

import typer

import autohop
from autohop.cli.main import app

INDEX_METHODS = ("add", "remove", "status", "view", "search", "close")
EVENTS = ("Reasoning", "Searching", "Found", "Noted", "Recalled", "Corrected")


def exports():
    named = {name: getattr(autohop, name) for name in autohop.__all__}
    named |= {f"Index.{name}": getattr(autohop.Index, name) for name in INDEX_METHODS}
    named |= {f"events.{name}": getattr(autohop.events, name) for name in EVENTS}
    for name, value in named.items():
        yield f"export {name}"
        if dataclasses.is_dataclass(value):
            yield from (f"export {name}.{each.name}" for each in dataclasses.fields(value))
            yield from (f"export {name}[{n}] {each}" for n, each in enumerate(value.__match_args__))
        elif name.startswith(("Index", "load_model")):  # The others' options are tried by use.
            for n, each in enumerate(inspect.signature(value).parameters.values()):
                place = "" if each.kind == each.KEYWORD_ONLY else f"[{n}]"
                yield f"export {name}{place} {each}".partition(":")[0] + _default(each)


def _default(parameter):
    return "" if parameter.default is parameter.empty else f" = {parameter.default!r}"


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for n, each in enumerate(arguments):
            yield f"flag {name} [{n}] {'required' if each.required else 'optional'} x{each.nargs}"
        for each in command.params:
            if each not in arguments:
                kind = "switch" if each.is_flag else "repeated" if each.multiple else "value"
                default = "required" if each.required else f"= {each.default}"
                for flag in (*each.opts, *each.secondary_opts):
                    yield f"flag {name} {flag} {kind} {default}"


def routes(openapi):
    def fields(schema, path):
        if reference := schema.get("$ref"):
            schema = openapi["components"]["schemas"][reference.rpartition("/")[2]]
        for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
            yield from fields(inner, path)
        for name, inner in schema.get("properties", {}).items():
            yield f"{path}.{name}"
            yield from fields(inner, f"{path}.{name}")

    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            name = f"route {method.upper()} {path}"
            yield from (f"{name} ?{each['name']}" for each in route.get("parameters", ()))
            for part, body in {"body": route.get("requestBody"), **route["responses"]}.items():
                if body and part != "422":
                    yield f"{name} {part}"
                    for content in body.get("content", {}).values():
                        yield from fields(content.get("schema", {}), f"{name} {part}")
