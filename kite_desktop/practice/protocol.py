"""Kite's conventions on the wire: refusals, timestamps and the reading of fields."""

from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

Row = dict[str, Any]


class Refusal(Exception):
    """An error as Kite reports it."""

    def __init__(self, message: str, error_type: str = "InputException", status: int = 400) -> None:
        super().__init__(message)
        self.message = message
        self.error_type = error_type
        self.status = status

    def row(self) -> Row:
        return {"message": self.message, "data": None, "error_type": self.error_type}


class ShortOfFunds(Refusal):
    """An order that the account can't pay for, which Kite calls a plain InputException."""


def not_found(message: str) -> Refusal:
    return Refusal(message, "GeneralException", 404)


class Fields(BaseModel):
    """The fields of a request. Like Kite, it ignores those that it doesn't know."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


F = TypeVar("F", bound=Fields)


def read(model: type[F], fields: object) -> F:
    """Raises a `Refusal` that names the first bad field."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        names = [part for part in problem["loc"] if isinstance(part, str)] or ["request"]
        fault = "Missing" if problem["type"] == "missing" else "Invalid"
        raise Refusal(f"{fault} `{names[-1]}`.") from None


def read_list(model: type[F], text: str | bytes) -> list[F]:
    """Read a JSON array that has at least one entry."""
    entries = decode(text)
    if not isinstance(entries, list) or not entries:
        raise Refusal("Expected a JSON array of orders.")
    return [read(model, entry) for entry in entries]


def decode(text: str | bytes) -> object:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        raise Refusal("Invalid JSON.") from None


def stamp(moment: datetime) -> str:
    return moment.isoformat(" ", "seconds")[:19]
