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

from agentic_desktop.model.envelope import Verification
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.policies import Permission
from agentic_desktop.operations.views import Observed, WindowInfo

if TYPE_CHECKING:
    from agentic_desktop.operations.context import Context

_Parameters = ParamSpec("_Parameters")
_Result_co = TypeVar("_Result_co", covariant=True)
_Group = TypeVar("_Group", bound="Group")

Seconds = Annotated[float, Meta(gt=0, le=600, description="Seconds until the call gives up.")]
# Marks a text argument that the CLI can also read from a file, to keep it out of the shell's history.
FROM_FILE = {"from_file": True}
# Marks one that the CLI takes only from a file or from the keyboard.
SECRET = FROM_FILE | {"writeOnly": True}
# Marks paths, which the CLI makes absolute.
PATHS = {"paths": True}


class Effect(Enum):
    # These need a token and the layer enabled.
    READ = auto()
    CHANGE = auto()  # Also needs the input lease.
    WRITE = auto()  # A connector's change, which needs no lease.
    TASK = auto()
    # These are the human's side. They need neither, and whatever widens access waits for a prompt.
    REPORT = auto()
    NARROW = auto()
    ASK = auto()

    @property
    def gated(self) -> bool:
        return self in (Effect.READ, Effect.CHANGE, Effect.WRITE, Effect.TASK)

    @property
    def changes(self) -> bool:
        return self in (Effect.CHANGE, Effect.WRITE)


class Arguments(Struct, kw_only=True, forbid_unknown_fields=True):
    # What a person would call it, in prompts and the activity log. See `phrases.action`.
    PHRASE: ClassVar[str] = ""

    timeout: Seconds = 30

    def check(self, context: "Context") -> None:
        """Refuse what is wrong whatever the desktop's state. A batch does so for every step before it starts."""

    async def settled_target(self, context: "Context") -> tuple[Self, tuple[str, ...]]:
        """For a connector's call that needs approval: the arguments with their target fixed, and facts about that.

        The human is shown the facts, and the call is refused if they have changed by the time of the answer.
        """
        return self, ()


class Changing(Arguments, kw_only=True):
    require_verified: Annotated[bool, Meta(description="Fail unless the effect was read back.")] = False


class Write(Changing, kw_only=True):
    AFTER_DOUBT: ClassVar[str] = "Look whether it happened. If not, use a new key."

    idempotency_key: (
        Annotated[str, Meta(min_length=1, max_length=200, description="With the same key, a retry is not done twice.")]
        | None
    ) = None

    @property
    def key(self) -> str | None:
        """Under one key, a write is begun only once."""
        return self.idempotency_key

    @property
    def request(self) -> object:
        """What a retry must repeat."""
        return msgspec.structs.replace(self, timeout=0, require_verified=False)

    async def reconcile(self, context: "Context") -> "Written | None":
        """The result of an earlier call whose end was not seen, if what it did can be found."""
        return None


class Action(Changing, kw_only=True):
    observe: Annotated[Literal["changes", "screenshot"], Meta(description="Also return this afterwards.")] | None = None


class Changed(Struct, kw_only=True):
    """The result of an action or a write. `note` says why it is unverified, where that is not the rule."""

    verification: Verification = "unverified"
    note: str | None = None


class Written(Changed, kw_only=True):
    def kept(self) -> Self:
        """What is stored for a retry with the same key. It must hold nothing that was read."""
        return self


class Acted(Changed, kw_only=True):
    # The windows that have opened since this agent last acted or listed them.
    opened: tuple[WindowInfo, ...] = ()
    observed: Observed | None = None


def invalid(message: str, hint: str) -> DesktopError:
    return DesktopError(Code.INVALID, message, hint)


def verified_if(read_back: bool) -> Verification:
    return "verified" if read_back else "unverified"


class Runs(Protocol[_Result_co]):
    def run(self, context: Any, /) -> Awaitable[_Result_co]: ...


class Group:
    """Commands that share their first word. The docstring is the group's help."""

    def __init__(self, perform: Callable[["Operation[Any, Any]", dict[str, Any]], Any]):
        self._perform = perform


class Subgroup(Generic[_Group]):
    def __init__(self, group: type[_Group]):
        self.group = group

    def __get__(self, parent: Group, owner: type) -> _Group:
        return self.group(parent._perform)


class Operation(Generic[_Parameters, _Result_co]):
    """`needs` is the permission, or several of which any one will do.

    `positional` names the arguments that the CLI also takes without their flags, in order.
    """

    name: str

    def __init__(
        self,
        arguments: Callable[_Parameters, Runs[_Result_co]],
        effect: Effect,
        *needs: Permission,
        positional: str = "",
    ):
        if bool(needs) != (effect is Effect.READ or effect.changes):
            raise TypeError("Exactly the operations that reach the desktop need a permission.")
        self.arguments: Any = arguments
        self.effect = effect
        self.needs = needs
        self.positional = positional.split()

    def __get__(self, group: Group, owner: type) -> Callable[_Parameters, _Result_co]:
        def call(*positional: Any, **named: Any) -> Any:
            try:
                given = self.arguments(*positional, **named)
            except TypeError as error:
                raise self._invalid(str(error)) from None
            fields = zip(given.__struct_encode_fields__, msgspec.structs.astuple(given), strict=True)
            return group._perform(self, dict(fields))

        call.__doc__ = self.description
        return call

    @property
    def description(self) -> str:
        return inspect.getdoc(self.arguments) or ""

    @property
    def summary(self) -> str:
        return self.description.split("\n\n")[0].replace("\n", " ")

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
        tidied = {
            name: value.lower() if isinstance(value, str) and "enum" in properties.get(name, {}) else value
            for name, value in given.items()
            if value is not None
        }
        try:
            return msgspec.convert(tidied, self.arguments, strict=False)
        except msgspec.ValidationError as error:
            problem, _, place = str(error).partition(" - at `$.")
            name = place.rstrip("`")
            if allowed := properties.get(name, {}).get("enum"):
                problem = f"expected one of {', '.join(allowed)}"
            raise self._invalid(f"`{name}`: {problem}" if name else problem) from None

    def _invalid(self, problem: str) -> DesktopError:
        return DesktopError(
            Code.INVALID,
            f"Bad arguments for `{self.name}`: {problem[:600].rstrip('.')}.",
            f"It takes {', '.join(self.schema['properties'])}.",
        )


def _not_null(spec: dict[str, Any]) -> dict[str, Any]:
    options = spec.get("anyOf", ())
    if {"type": "null"} in options:
        others = [option for option in options if option != {"type": "null"}]
        spec = others[0] if len(others) == 1 else {**spec, "anyOf": others}
    return {"type": "string", **spec} if "enum" in spec else spec


def declared_in(group: type[Group], prefix: str = "") -> Iterator[Operation[Any, Any]]:
    """Every operation under a group, each now named by its path."""
    for base in group.__bases__:
        yield from declared_in(base, prefix)
    for word, member in vars(group).items():
        if isinstance(member, Subgroup):
            yield from declared_in(member.group, f"{prefix}{word} ")
        elif isinstance(member, Operation):
            member.name = prefix + word
            yield member
