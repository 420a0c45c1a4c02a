"""Writes the npm package's commands and their types from the JSON Schemas. `make typescript` runs it."""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

from agentic_desktop.clients.schemas import describe
from agentic_desktop.model.errors import Code
from agentic_desktop.operations.catalog import OPERATIONS

_PLAIN = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}
_HEAD = "// Generated from the layer's JSON Schemas.\n"
Schema = dict[str, Any]


def _name(definition: str) -> str:
    return definition.rpartition("/")[2].replace(".", "_")


def _comment(text: str | None) -> str:
    return f"/** {' '.join(text.split()).replace('*/', '* /')} */ " if text else ""


def _type(schema: Schema) -> str:
    if "$ref" in schema:
        return _name(schema["$ref"])
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if "anyOf" in schema:
        return " | ".join(_type(each) for each in schema["anyOf"])
    if "prefixItems" in schema:
        return f"[{', '.join(_type(each) for each in schema['prefixItems'])}]"
    if schema.get("type") == "array":
        return f"Array<{_type(schema.get('items') or {})}>"
    if "properties" in schema:
        return _object(schema)
    if schema.get("type") == "object":
        return f"Record<string, {_type(schema.get('additionalProperties') or {})}>"
    return _PLAIN.get(schema.get("type", ""), "unknown")


def _object(schema: Schema) -> str:
    fields = (
        f"{_comment(spec.get('description'))}{json.dumps(name)}{'?' * (name not in schema.get('required', ()))}: "
        f"{_type(spec)};"
        for name, spec in schema["properties"].items()
    )
    return "{\n  " + "\n  ".join(fields) + "\n}"


def _method(name: str, command: Schema) -> str:
    given = f'given{"" if command["arguments"].get("required") else "?"}: Commands["{name}"]["arguments"]'
    signature = f'({given}, options?: {{ signal?: AbortSignal }}): Promise<Commands["{name}"]["result"]>;'
    return f"{_comment(command['description'])}{json.dumps(name.split()[-1])}{signature}"


def declarations() -> str:
    described = describe(OPERATIONS.values())
    commands = dict(sorted(described["commands"].items()))
    lines = [f"export type {_name(name)} = {_type(schema)};" for name, schema in described["$defs"].items()]
    lines += f"export type Code = {_type({'enum': list(Code)})};", "export interface Commands {"
    lines += (
        f'"{name}": {{ arguments: {_type(each["arguments"])}; result: {_type(each["result"])} }};'
        for name, each in commands.items()
    )
    lines += "}", "export interface Methods {"
    for group, names in groupby(commands, lambda name: name.rpartition(" ")[0]):
        methods = [_method(name, commands[name]) for name in names]
        lines += [f"{group}: {{", *methods, "};"] if group else methods
    return _HEAD + "\n".join([*lines, "}\n"])


def commands() -> str:
    table = {name: {"changes": operation.effect.changes} for name, operation in OPERATIONS.items()}
    return f"{_HEAD}export const COMMANDS = {json.dumps(table, indent=2)};\n"


if __name__ == "__main__":
    for file, text in (("commands.d.ts", declarations()), ("commands.js", commands())):
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")
