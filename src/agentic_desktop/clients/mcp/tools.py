"""The operations as MCP tools: one for each group, with an `action` field.

Every `list` command is in the tool `list`, so that a group's tool and its hints can be about changing things. A
connector's reads are in a tool beside it, such as `files_read`. The declarations mark the exceptions: see `Operation`.
Nothing here enables, grants or approves, nor manages agents.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin

import msgspec

from agentic_desktop.clients.mcp.briefs import BRIEFS
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.catalog import GROUP_HELP, GROUPS, OPERATIONS
from agentic_desktop.operations.declaration import NO_MCP_HELP, Changing, Effect, Group, Operation, Waiting

_CONNECTORS = {name.split()[0] for name, operation in OPERATIONS.items() if operation.effect is Effect.WRITE}
_ANY_CELL = {"type": ["string", "number", "boolean", "object", "null"]}
_KEPT_KEYWORDS = ("type", "enum", "items")


@dataclass(frozen=True)
class Tool:
    name: str
    # By the value of `action`. A tool that is a single command has the one key "".
    actions: Mapping[str, Operation[Any, Any]]

    @property
    def group(self) -> str:
        return self.name.removesuffix("_read")

    @property
    def read_only(self) -> bool:
        return all(operation.effect in (Effect.READ, Effect.REPORT) for operation in self.actions.values())

    @property
    def changes_things(self) -> bool:
        return any(operation.effect.changes for operation in self.actions.values())

    @property
    def is_open_world(self) -> bool:
        """The desktop shows web pages and mail, and input there can send them."""
        is_closed = GROUPS.get(self.group, Group).CLOSED_WORLD
        return not is_closed and any(operation.needs for operation in self.actions.values())

    def limited_to(self, permissions: Collection[Permission]) -> "Tool":
        """With only the actions that these permissions can use. It may be left with none."""
        usable = {name: op for name, op in self.actions.items() if not op.needs or set(op.needs) & set(permissions)}
        return Tool(self.name, usable)

    @property
    def default_action(self) -> str:
        return next((action for action, operation in self.actions.items() if operation.default_action), "")

    @property
    def description(self) -> str:
        brief = BRIEFS.get(self.name)
        if brief:
            heading = brief.heading
        elif self.name in GROUPS:
            heading = GROUP_HELP[self.name]
        else:  # After its first sentence, a connector's help is about its writes.
            heading = GROUP_HELP[self.group].partition(".")[0] + "."
        lines, shared = [_unwrapped(heading)], self.schema.get("required", ())
        for action, operation in self.actions.items():
            required = [name for name in operation.schema.get("required", ()) if name not in shared]
            note = brief.notes.get(action) if brief else _unwrapped(operation.description)
            call = f"{action}({', '.join(required)})" if required else action
            if note or required not in ([], ["window"]):
                lines.append(f"{call}: {note}" if note else call)
        return "\n".join(lines)

    @property
    def schema(self) -> dict[str, Any]:
        """Flat, with any bounds and defaults in words, because some clients drop everything else."""
        uses: defaultdict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
        for action, operation in self.actions.items():
            for name, spec in operation.schema["properties"].items():
                defaults = dict(operation.arguments.MCP_DEFAULTS)
                uses[name][action] = {**spec, "default": defaults[name]} if name in defaults else spec
        is_quick = GROUPS.get(self.group, Group).QUICK or all(op.quick for op in self.actions.values())
        left_out = Changing.__struct_fields__ if is_quick else ()
        properties = {name: self._merged(name, specs) for name, specs in uses.items() if name not in left_out}
        required = [name for name in uses if all(name in op.schema.get("required", ()) for op in self.actions.values())]
        if "" not in self.actions:
            properties = {"action": {"type": "string", "enum": list(self.actions)}, **properties}
            required.insert(0, "action")
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    def resolve(self, arguments: Mapping[str, Any]) -> tuple[Operation[Any, Any], dict[str, Any]]:
        if self.name == "batch" and isinstance(steps := arguments.get("steps"), list):
            arguments = {**arguments, "steps": list(map(_as_command, steps))}
        if "" in self.actions:
            return self.actions[""], {**dict(self.actions[""].arguments.MCP_DEFAULTS), **arguments}
        rest = dict(arguments)
        action = str(rest.pop("action", None) or self.default_action).lower()
        if operation := self.actions.get(action):
            return operation, dict(operation.arguments.MCP_DEFAULTS) | rest
        hint = f"Set `action` to one of: {', '.join(self.actions)}."
        for verb, tool in (("list", "list"), ("get", "read")):
            if action == verb and self.name in TOOLS[tool].actions:
                hint = f"Call the tool `{tool}` with the action `{self.name}`."
        if self.name in _CONNECTORS and action in TOOLS[f"{self.name}_read"].actions:
            hint = f"Call the tool `{self.name}_read` with that action."
        raise DesktopError(Code.INVALID, f"`{self.name}` has no action {action[:40]!r}.", hint)

    def _merged(self, name: str, specs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        first = next(iter(specs.values()))
        shape = _shape(first)
        if self.name in BRIEFS or _has_no_help(self.actions[next(iter(specs))], name):
            return shape
        words = [first["description"]] if "description" in first else []
        # An action's line names what it requires.
        is_optional = any(name not in self.actions[action].schema.get("required", ()) for action in specs)
        if is_optional and len(specs) == 1 and len(self.actions) > 2 and self.group not in _CONNECTORS:
            words.append(f"For {next(iter(specs))}.")
        if first.get("maximum", float("inf")) < 30_000 and "minimum" in first:
            words.append(f"{first['minimum']} to {first['maximum']}.")
        defaults = {action: spec["default"] for action, spec in specs.items() if spec.get("default")}
        if len(values := set(defaults.values())) == 1:
            words.append(f"Default {values.pop()}.")
        elif values:
            words.append(f"Default {', '.join(f'{value} for {action}' for action, value in defaults.items())}.")
        return shape | {"description": " ".join(words)} if words else shape


def _has_no_help(operation: Operation[Any, Any], argument: str) -> bool:
    def is_marked(annotation: Any) -> bool:
        if get_origin(annotation) is not Annotated:
            return any(map(is_marked, get_args(annotation)))
        described = [meta for meta in annotation.__metadata__ if meta.description]
        return bool(described) and described[-1].extra == NO_MCP_HELP  # A later description overrides the mark too.

    return any(f.encode_name == argument and is_marked(f.type) for f in msgspec.structs.fields(operation.arguments))


def _as_command(step: Any) -> Any:
    """A model knows tools and their actions, so a step may be named by those: `read table` is `table`."""
    if not isinstance(step, dict):
        return step
    rest = dict(step)
    name = f"{rest.pop('operation', None) or rest.pop('tool', '')} {rest.pop('action', '')}".strip()
    tool, _, action = name.lower().partition(" ")
    if tool in TOOLS and (operation := TOOLS[tool].actions.get(action or TOOLS[tool].default_action)):
        name = operation.name
    if name in OPERATIONS:
        rest = dict(OPERATIONS[name].arguments.MCP_DEFAULTS) | rest
    return {"operation": name, **rest}


def _shape(spec: Mapping[str, Any]) -> dict[str, Any]:
    """An argument's type. Of several accepted types, a model is shown the first."""
    if "anyOf" in spec:
        return _shape(spec["anyOf"][0])
    shape = {key: spec[key] for key in _KEPT_KEYWORDS if key in spec}
    if shape.get("type") == "array":  # Some models' APIs refuse an array without `items`.
        shape["items"] = _shape(shape["items"]) if shape.get("items") else _ANY_CELL
    return shape


def _unwrapped(text: str) -> str:
    return " ".join(text.split())


def _tools() -> dict[str, Tool]:
    grouped: defaultdict[str, dict[str, Operation[Any, Any]]] = defaultdict(dict)
    for name, operation in OPERATIONS.items():
        group, _, verb = name.partition(" ")
        if group in _CONNECTORS:
            tool = group if operation.effect.changes else f"{group}_read"
        elif operation.effect.gated:
            tool = operation.tool or ("list" if verb == "list" else group)
        elif operation.effect is Effect.REPORT and (operation.tool or issubclass(operation.arguments, Waiting)):
            tool = operation.tool or group
        else:
            continue
        grouped[tool][verb if tool.removesuffix("_read") == group else group] = operation
    return {name: Tool(name, actions) for name, actions in grouped.items()}


TOOLS = _tools()
_CALLS = {
    operation.name: f"{tool.name} {action}"
    for tool in TOOLS.values()
    for action, operation in tool.actions.items()
    if action
}


def gives_fields(operation: Operation[Any, Any]) -> bool:
    return operation.fields or GROUPS.get(operation.name.split()[0], Group).FIELDS


def with_tool_names(hint: str) -> str:
    """The hint with each command named by its tool and action: `windows list` is `list windows`."""
    return re.sub(r"(?<![^\s(])`([a-z]+(?: [a-z]+)?)(?=[` ])", lambda found: f"`{_CALLS.get(found[1], found[1])}", hint)
