"""How a tool and its modes are declared. Schemas, validation and the reference derive from this."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, get_args, get_type_hints

from pydantic import ValidationError

from kite_desktop.arguments.schema import form_schema
from kite_desktop.arguments.types import Arguments, describe_faults
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.server.call import Call, RequestContext
from kite_desktop.trading.proposals.proposal import Proposal

Handler = Callable[[Call, Any], Awaitable[Any]]
H = TypeVar("H", bound=Handler)


class ErrorResult(UserError):
    """An error that still has a result's shape."""

    def __init__(self, envelope: dict[str, Any]) -> None:
        super().__init__(envelope["error"])
        self.envelope = envelope


@dataclass(frozen=True)
class NotedResult:
    """A result whose shape has no room for something that the assistant must know."""

    value: Any
    note: str


@dataclass(frozen=True)
class Mode:
    """A handler's annotations give its arguments, and its docstring tells the model what it does.

    A handler that returns a Proposal has written nothing: the server takes that to the gate.
    """

    name: str
    handler: Handler
    needs_login: bool = True
    draws_on: tuple[str, ...] = ()  # tools whose exclusion removes this mode too

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.handler) or "").split())

    @cached_property
    def forms(self) -> tuple[type[Arguments], ...]:
        """The models that its arguments may follow. Nearly every mode has one."""
        _call, arguments, _result = get_type_hints(self.handler).values()
        return get_args(arguments) or (arguments,)

    @cached_property
    def proposes(self) -> bool:
        return get_type_hints(self.handler)["return"] is Proposal

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Every argument that it takes, with its default or None."""
        return {
            name: schema.get("default")
            for form in self.forms
            for name, schema in form_schema(form)["properties"].items()
        }

    def parse(self, given: Mapping[str, Any], label: str) -> Arguments:
        form = max(self.forms, key=lambda form: len(given.keys() & form.model_fields.keys()))
        try:
            return form.model_validate(given)
        except ValidationError as error:
            faults = "; ".join(describe_faults(error, form))
            takes = ", ".join(argument_names(form)) or "no other arguments"
            raise InvalidInput(f"Invalid arguments: {faults}. {label} takes {takes}.") from None


@dataclass(eq=False)
class Tool:
    name: str
    title: str
    description: str
    selector: str | None = "mode"  # the argument that picks a mode; None if it has only one
    changes_things: bool = False
    output_schema: dict[str, Any] | None = None
    meta: dict[str, Any] | None = None
    is_offered: Callable[[RequestContext], bool] = lambda _: True
    modes: dict[str, Mode] = field(default_factory=dict)

    def mode(
        self, name: str = "", *, needs_login: bool = True, draws_on: tuple[str, ...] = ()
    ) -> Callable[[H], H]:
        def declare(handler: H) -> H:
            self.modes[name] = Mode(name, handler, needs_login, draws_on)
            return handler

        return declare

    def modes_without(self, excluded: frozenset[str]) -> dict[str, Mode]:
        if not excluded:
            return self.modes
        return {
            name: mode
            for name, mode in self.modes.items()
            if excluded.isdisjoint((self.name, *mode.draws_on))
        }

    def parse(self, given: Mapping[str, Any], excluded: frozenset[str]) -> tuple[Mode, Arguments]:
        """Raises InvalidInput, naming every bad argument."""
        modes = self.modes_without(excluded)
        if not self.selector:
            return modes[""], modes[""].parse(given, self.name)
        rest = dict(given)
        chosen = rest.pop(self.selector, None)
        if not (isinstance(chosen, str) and (mode := modes.get(chosen.strip().lower()))):
            choices = ", ".join(modes)
            raise InvalidInput(f"Invalid arguments: {self.selector}: must be one of {choices}.")
        meant = {
            name: value
            for name, value in rest.items()
            if name in mode.defaults or not self._is_default(name, value)
        }
        return mode, mode.parse(meant, f"{self.name} {mode.name}")

    def _is_default(self, name: str, value: object) -> bool:
        """Models fill a flat schema in with other modes' defaults, which ask for nothing."""
        return value is not None and any(
            type(default := mode.defaults.get(name)) is type(value) and default == value
            for mode in self.modes.values()
        )


def argument_names(form: type[Arguments]) -> list[str]:
    """Required ones first, each marked with a star."""
    fields = sorted(form.model_fields.items(), key=lambda item: not item[1].is_required())
    return [(info.alias or name) + "*" * info.is_required() for name, info in fields]
