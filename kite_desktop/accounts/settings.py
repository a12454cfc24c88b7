"""Preferences, in a file. An assistant may be able to edit it, so nothing here loosens a limit."""

import json
import re
import threading
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, ValidationError

from kite_desktop.arguments.types import LOWER, describe_faults
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.base.files import write_atomically
from kite_desktop.base.text import plain

PRACTICE = "practice"
PROFILE_NAME = re.compile(r"^[a-z0-9][a-z0-9_-]{0,31}$")

_FORMAT = 1

# Saves run in threads, and a slow one must not land on top of a later one.
_saving = threading.Lock()


def _known_format(version: int) -> int:
    if version > _FORMAT:
        raise ValueError("a newer Kite Desktop saved this file; upgrade this one")
    return version


def _own_profile(name: str) -> str:
    if name == PRACTICE or not PROFILE_NAME.fullmatch(name):
        raise ValueError(
            f"must be up to 32 letters, digits, hyphens or underscores, and not '{PRACTICE}'"
        )
    return name


ProfileName = Annotated[str, AfterValidator(_own_profile), LOWER]


class Settings(BaseModel):
    """The contents of `settings.json`."""

    model_config = ConfigDict(extra="forbid", validate_assignment=True)

    format: Annotated[int, AfterValidator(_known_format)] = _FORMAT
    profiles: list[ProfileName] = []  # all but `practice`
    default_profile: ProfileName | None = None
    callback_port: int = Field(21101, ge=1024, le=65535)
    welcomed: bool = False
    show_amounts_in_menu: bool = True
    morning_reminder: bool = True

    _file: Path | None = PrivateAttr(None)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the folder's settings.

        Raises UserError, leaving the file as it is, if it can't be understood.
        """
        file = folder / "settings.json"
        try:
            content = file.read_bytes() if file.exists() else b""
            settings = cls.model_validate(json.loads(content) if content.strip() else {})
        except ValidationError as error:
            faults = "; ".join(describe_faults(error)).replace("an argument here", "a setting")
            raise _refusal(file, "used", faults) from None
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            rules = "which needs double quotes and allows no comment or trailing comma"
            raise _refusal(file, "read", f"{where} is not JSON, {rules}") from None
        except (OSError, ValueError, RecursionError) as error:
            raise _refusal(file, "read", str(error)) from None
        # Falling back to another profile would point assistants at another person's money.
        if settings.default_profile not in (None, *settings.profiles):
            raise _refusal(file, "used", "default_profile: must be one of its profiles")
        settings._file = file
        return settings

    def save(self) -> None:
        """Write them to their file.

        Blocks on the disk. Settings that were not loaded from a file stay in memory.
        """
        if self._file:
            with _saving:
                write_atomically(self._file, self.model_dump_json(indent=2).encode() + b"\n")

    def forget_profile(self, name: str) -> None:
        self.profiles = [each for each in self.profiles if each != name]
        if self.default_profile == name:
            self.default_profile = None

    @property
    def profile_names(self) -> list[str]:
        return list(dict.fromkeys([*self.profiles, PRACTICE]))

    def resolve_profile(self, name: str | None) -> str:
        """The named profile, or the default. `practice` is that only while there is no other."""
        known = self.profile_names
        if name is None:
            return self.default_profile or known[0]
        return choose_profile(name, known)


def _refusal(file: Path, verb: str, cause: str) -> UserError:
    return UserError(f"{file} can't be {verb} ({cause}). Mend it or remove it.")


def choose_profile(name: str, known: list[str]) -> str:
    if (wanted := name.strip().lower()) not in known:
        raise InvalidInput(
            f"There is no profile named '{plain(name, 40)}'. Known profiles: {', '.join(known)}."
        )
    return wanted
