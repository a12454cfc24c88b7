"""The result of a check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    """The result of one check. Anything but "ok" comes with a remedy."""

    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""
