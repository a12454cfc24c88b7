"""The result of a check, and what the window can do about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class LogIn:
    """Start the profile's login."""


@dataclass(frozen=True)
class OpenPage:
    page: str  # of the main window


@dataclass(frozen=True)
class OpenSite:
    host: str


@dataclass(frozen=True)
class Repair:
    label: str
    run: Callable[[], object]  # it blocks, and raises UserError
    afterwards: str  # what is left for the person to do


Fix = LogIn | OpenPage | OpenSite | Repair

DEVELOPER_SITE = OpenSite("developers.kite.trade")


@dataclass(frozen=True)
class Check:
    """The result of one check. Anything but "ok" comes with a remedy."""

    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""
    fixes: tuple[Fix, ...] = ()

    def as_json(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if name != "fixes"}
