"""The operations as MCP tools: one for each group, with an `action` field.

Lists and reports share the tool `list`, so that a group's tool and its hints can be about changing things.
Nothing here enables, grants or approves, nor manages agents.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.operations.catalog import GROUP_HELP, OPERATIONS
from agentic_desktop.operations.declaration import Effect, Operation

_REPORTS = ("status", "capabilities", "doctor")
_OWN_HELP = {
    "list": "List what there is, or report on the layer itself. `status` works while access is disabled.",
    "screen": "Pictures of the screen. When calling from a script, pass the image on so that you see it.",
}
_KEPT_KEYWORDS = ("type", "enum", "anyOf", "minimum", "maximum")


@dataclass(frozen=True)
class Tool:
    name: str
    # By the value of `action`. A tool that is a single command has the one key "".
    actions: Mapping[str, Operation[Any, Any]]

    @property
    def read_only(self) -> bool:
        return all(operation.effect in (Effect.READ, Effect.REPORT) for operation in self.actions.values())

    @property
    def changes_desktop(self) -> bool:
        return any(operation.effect is Effect.CHANGE for operation in self.actions.values())

    @property
    def description(self) -> str:
        if "" in self.actions:
            return _flowed(self.actions[""].description)
        lines = [_flowed(_OWN_HELP.get(self.name) or GROUP_HELP[self.name])]
        for action, operation in self.actions.items():
            required = ", ".join(operation.schema.get("required", ()))
            lines.append(f"- {action}: {_flowed(operation.description)}" + (f" Needs {required}." if required else ""))
        return "\n".join(lines)

    @property
    def schema(self) -> dict[str, Any]:
        """Flat, with bounds and defaults repeated in words, because some clients drop everything else."""
        uses: defaultdict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
        for action, operation in self.actions.items():
            for name, spec in operation.schema["properties"].items():
                uses[name][action] = spec
        properties = {name: self._merged(specs) for name, specs in uses.items()}
        required = [name for name in uses if all(name in op.schema.get("required", ()) for op in self.actions.values())]
        if "" not in self.actions:
            properties = {"action": {"type": "string", "enum": list(self.actions)}, **properties}
            required.insert(0, "action")
        return {"type": "object", "properties": properties, "required": required}

    def resolve(self, arguments: Mapping[str, Any]) -> tuple[Operation[Any, Any], dict[str, Any]]:
        if "" in self.actions:
            return self.actions[""], dict(arguments)
        rest = dict(arguments)
        action = rest.pop("action", None) or (next(iter(self.actions)) if len(self.actions) == 1 else "")
        if operation := self.actions.get(str(action).lower()):
            return operation, rest
        hint = f"Set `action` to one of: {', '.join(self.actions)}."
        if action == "list" and self.name in TOOLS["list"].actions:
            hint = f"Call the tool `list` with the action `{self.name}`."
        raise DesktopError(Code.INVALID, f"`{self.name}` has no action {str(action)[:40]!r}.", hint)

    def _merged(self, specs: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        first = next(iter(specs.values()))
        words = [first.get("description", "")]
        if len(specs) < len(self.actions):
            words.append(f"For {', '.join(specs)}.")
        if first.get("maximum", float("inf")) < 100_000 and "minimum" in first:
            words.append(f"{first['minimum']} to {first['maximum']}.")
        defaults = {action: spec["default"] for action, spec in specs.items() if spec.get("default")}
        if len(defaults) == len(specs) and len(set(defaults.values())) == 1:
            words.append(f"Default {next(iter(defaults.values()))}.")
        elif defaults:
            words.append("Default " + ", ".join(f"{value} for {action}" for action, value in defaults.items()) + ".")
        return {key: first[key] for key in _KEPT_KEYWORDS if key in first} | {"description": " ".join(words)}


def _flowed(text: str) -> str:
    return " ".join(text.split())


def _tools() -> dict[str, Tool]:
    grouped: defaultdict[str, dict[str, Operation[Any, Any]]] = defaultdict(dict)
    for name, operation in OPERATIONS.items():
        group, _, verb = name.partition(" ")
        if name in _REPORTS or (operation.effect.gated and verb == "list"):
            grouped["list"][group] = operation
        elif operation.effect.gated:
            grouped[group][verb] = operation
    return {name: Tool(name, actions) for name, actions in grouped.items()}


TOOLS = _tools()
