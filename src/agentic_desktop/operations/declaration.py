"""How an operation is declared. The broker, the CLI, MCP and the Python client all derive from this.

An operation is a struct of arguments whose docstring is its help and whose `run` is its handler.
Assigning it in a `Group` names it, and makes it a typed method of the Python client.
"""

import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    Self,
    TypeVar,
    get_type_hints,
)

import msgspec
from msgspec import Meta, Struct

from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.results import Written

if TYPE_CHECKING:
    from agentic_desktop.operations.context import Context

_Parameters = ParamSpec("_Parameters")
_Result_co = TypeVar("_Result_co", covariant=True)
_Group = TypeVar("_Group", bound="Group")

# Marks a text argument that the CLI can also read from a file, to keep it out of the shell's history.
FROM_FILE = {"from_file": True}
# Marks one that the CLI takes only from a file, or from the keyboard at the arguments' `secret_prompt`.
SECRET = FROM_FILE | {"writeOnly": True}
# Marks paths, which the CLI makes absolute.
PATHS = {"paths": True}
# Marks, as `extra`, a description that MCP leaves out, since a model pays for every word. The argument's name, the
# tool's description or the server's instructions must explain it. A tool with a brief leaves them all out.
NO_MCP_HELP = {"no_mcp_help": True}

Seconds = Annotated[float, Meta(gt=0, le=600, description="Seconds until the call times out.", extra=NO_MCP_HELP)]
_KEY = Meta(min_length=1, max_length=200, description="A retry with the same key is not done twice.", extra=NO_MCP_HELP)
_OBSERVE = Meta(description="Also return this afterwards.", extra=NO_MCP_HELP)


class Effect(Enum):
    # These need a token and the layer enabled.
    READ = auto()
    CHANGE = auto()  # Also needs the input lease.
    WRITE = auto()  # A connector's change, which needs no lease.
    SCRIPT = auto()  # It makes other calls, which take the lease themselves.
    TASK = auto()
    # These manage the layer. They need neither, and whatever widens access waits for a prompt.
    REPORT = auto()
    NARROW = auto()
    ASK = auto()

    @property
    def gated(self) -> bool:
        return self in (Effect.READ, Effect.CHANGE, Effect.WRITE, Effect.SCRIPT, Effect.TASK)

    @property
    def changes(self) -> bool:
        return self in (Effect.CHANGE, Effect.WRITE, Effect.SCRIPT)


class Arguments(Struct, kw_only=True, forbid_unknown_fields=True):
    # How prompts and the activity log describe the call. See `phrases.action`.
    PHRASE: ClassVar[str] = ""
    # Arguments that have another default in MCP, whose clients cut a long reply.
    MCP_DEFAULTS: ClassVar[tuple[tuple[str, object], ...]] = ()
    # It needs no token, but with one it is about the desktop that this agent works on.
    TAKES_TOKEN: ClassVar[bool] = False

    timeout: Seconds = 30

    def check(self, context: "Context") -> None:
        """Refuse arguments that are wrong in any state of the desktop. A batch checks every step before it starts."""

    async def resolve_target(self, context: "Context") -> tuple[Self, tuple[str, ...]]:
        """For a connector's call that needs approval: the arguments with their target fixed, and facts about that.

        The user is shown the facts, and the call is refused if they have changed by the time of the answer.
        """
        return self, ()


class Asking(Arguments, kw_only=True):
    """Arguments of a command that waits for the user."""

    timeout: Seconds = 120


class AboutCaller(Arguments):
    """Arguments of a report on the agent that calls. It needs a token, but works while access is disabled."""


class Waiting(Arguments):
    """Arguments of a wait. A recording keeps it as a step, and its window need not be open yet."""


class Changing(Arguments, kw_only=True):
    require_verified: Annotated[bool, Meta(description="Fail unless it is verified.", extra=NO_MCP_HELP)] = False


class Write(Changing, kw_only=True):
    UNKNOWN_OUTCOME_HINT: ClassVar[str] = "Check whether it happened. If it did not, retry with a new key."

    idempotency_key: Annotated[str, _KEY] | None = None

    @property
    def key(self) -> str | None:
        """The idempotency key. Only one write is ever started with it."""
        return self.idempotency_key

    @property
    def request(self) -> object:
        """The arguments that a retry with the same key must repeat."""
        return msgspec.structs.replace(self, timeout=0, require_verified=False)

    async def reconcile(self, context: "Context") -> Written | None:
        """The result of an earlier call with an unknown outcome, if its effect can be found."""
        return None


class Action(Changing, kw_only=True):
    observe: Annotated[Literal["changes", "screenshot"], _OBSERVE] | None = None


class Composite(Action, kw_only=True):
    """Arguments of a command that runs others as its steps."""

    timeout: Seconds = 55


def invalid(message: str, hint: str) -> DesktopError:
    return DesktopError(Code.INVALID, message, hint)


class Runs(Protocol[_Result_co]):
    def run(self, context: Any, /) -> Awaitable[_Result_co]: ...


class Group:
    """Commands that share their first word. The docstring is the group's help."""

    # For its MCP tools: `quick` for all of its operations. See `Operation`.
    QUICK: ClassVar[bool] = False
    # And `fields` for all of them.
    FIELDS: ClassVar[bool] = False
    # Nothing that it reads or changes comes from other people or reaches them.
    CLOSED_WORLD: ClassVar[bool] = False

    def __init__(self, perform: Callable[["Operation[Any, Any]", dict[str, Any]], Any]):
        self._perform = perform


class Subgroup(Generic[_Group]):
    def __init__(self, group: type[_Group]):
        self.group = group

    def __get__(self, parent: Group, owner: type) -> _Group:
        return self.group(parent._perform)


class Operation(Generic[_Parameters, _Result_co]):
    """A command: its arguments, its effect, and the permissions that it `needs`, of which any one will do.

    `positional` names the arguments that the CLI also takes without their flags, in order. The rest is for MCP:
    `tool` offers it in that tool, if it would otherwise be in another or in none. `default_action` runs it when a call
    of its tool names no action. `quick` says that it rarely needs `timeout` or `require_verified`. `fields` sends
    its result's fields, where the text for a terminal is cut or could be misread.
    """

    name: str

    def __init__(
        self,
        arguments: Callable[_Parameters, Runs[_Result_co]],
        effect: Effect,
        *needs: Permission,
        positional: str = "",
        tool: str = "",
        default_action: bool = False,
        quick: bool = False,
        fields: bool = False,
    ):
        if bool(needs) != (effect is Effect.READ or effect.changes):
            raise TypeError("An operation needs a permission if, and only if, it reads or changes something.")
        self.arguments: Any = arguments
        self.effect = effect
        self.needs = needs
        self.positional = positional.split()
        self.tool, self.default_action, self.quick, self.fields = tool, default_action, quick, fields

    def __get__(self, group: Group, owner: type) -> Callable[_Parameters, _Result_co]:
        def call(*positional: Any, **named: Any) -> Any:
            return group._perform(self, self.bind(*positional, **named))

        call.__doc__ = self.description
        return call

    def bind(self, /, *positional: Any, **named: Any) -> dict[str, Any]:
        """A request's arguments, from those of a Python call."""
        try:
            given = self.arguments(*positional, **named)
        except TypeError as error:
            raise self._invalid(str(error)) from None
        return dict(zip(given.__struct_encode_fields__, msgspec.structs.astuple(given), strict=True))

    @property
    def description(self) -> str:
        return inspect.getdoc(self.arguments) or ""

    @property
    def summary(self) -> str:
        return self.description.split("\n\n")[0].replace("\n", " ")

    @property
    def needs_token(self) -> bool:
        return self.effect.gated or issubclass(self.arguments, AboutCaller)

    @cached_property
    def result(self) -> Any:
        return get_type_hints(self.arguments.run)["return"]

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The arguments as one flat JSON Schema, in which an optional one is simply left out."""
        _, components = msgspec.json.schema_components([self.arguments])
        schema = components[self.arguments.__name__]
        return {**schema, "properties": {name: _not_null(spec) for name, spec in schema["properties"].items()}}

    def parse(self, given: Mapping[str, Any]) -> Any:
        """Validate arguments as people and models write them: `"5"` for 5, null for absent, `Left`."""
        properties = self.schema["properties"]
        tidied = {name: _tidied(value, properties.get(name, {})) for name, value in given.items() if value is not None}
        try:
            return msgspec.convert(tidied, self.arguments, strict=False)
        except msgspec.ValidationError as error:
            problem, _, place = str(error).partition(" - at `$.")
            name = place.rstrip("`")
            if allowed := properties.get(name, {}).get("enum"):
                problem = f"expected one of {', '.join(allowed)}"
            raise self._invalid(f"`{name}`: {problem}" if name else problem) from None

    def _invalid(self, problem: str) -> DesktopError:
        hint = f"It takes {', '.join(self.schema['properties'])}."
        return DesktopError(Code.INVALID, f"Bad arguments for `{self.name}`: {problem[:600].rstrip('.')}.", hint)


def _tidied(value: object, spec: Mapping[str, Any]) -> object:
    if type(value) is int and spec.get("type") == "string":  # A fraction's spelling is lost by now: 1.10 is 1.1.
        return str(value)
    return value.lower() if isinstance(value, str) and "enum" in spec else value


def _not_null(spec: dict[str, Any]) -> dict[str, Any]:
    options = spec.get("anyOf", ())
    if {"type": "null"} in options:
        others = [option for option in options if option != {"type": "null"}]
        spec = others[0] if len(others) == 1 else {**spec, "anyOf": others}
    return {"type": "string", **spec} if "enum" in spec else spec


def declared_in(group: type[Group], prefix: str = "") -> Iterator[Operation[Any, Any]]:
    """Every operation under a group. This also sets each one's `name` to its path."""
    for base in group.__bases__:
        yield from declared_in(base, prefix)
    for word, member in vars(group).items():
        if isinstance(member, Subgroup):
            yield from declared_in(member.group, f"{prefix}{word} ")
        elif isinstance(member, Operation):
            member.name = prefix + word
            yield member
