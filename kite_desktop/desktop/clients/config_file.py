"""A config file that belongs to the user. Edits are checked in memory, and saved with a backup."""

import os
from pathlib import Path
from typing import Any

from kite_desktop.base.errors import UserError
from kite_desktop.base.files import write_atomically
from kite_desktop.base.text import plain
from kite_desktop.desktop.clients.syntax import Keys, Syntax

_BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
_LARGEST_MB = 100


class ConfigFile:
    """A client's config file, open for editing.

    Every method raises UserError rather than lose or garble anything.
    """

    def __init__(self, path: Path, syntax: Syntax) -> None:
        self._path = path
        self._syntax = syntax
        self._original = self._read()
        try:
            text = (self._original or b"").decode()
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._text = text.removeprefix(_BOM)
            self._settings = syntax.parse(self._text)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._refusal(f"isn't saved as UTF-8 (line {line})") from None
        except RecursionError:
            raise self._refusal("is nested too deeply") from None
        except ValueError as error:
            raise self._refusal(f"doesn't parse ({plain(error)})") from None

    def table(self, keys: Keys) -> dict[str, Any]:
        """The table under these keys, which is empty if the file has none there."""
        table = self._settings
        for key in keys:
            if not isinstance(table := table.get(key, {}), dict):
                raise self._refusal(f"has a '{key}' that isn't a set of names and values")
        return table

    def put(self, keys: Keys, value: object) -> None:
        if self.table(keys[:-1]).get(keys[-1]) == value:
            return
        table = self._settings
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        table[keys[-1]] = value
        self._accept(self._syntax.put(self._text, keys, value))

    def remove(self, keys: Keys) -> None:
        table = self.table(keys[:-1])
        if keys[-1] not in table:
            return
        if backup := self._backup_from_before(keys, table.pop(keys[-1])):
            self._text, self._settings = backup._text, backup._settings
        else:
            self._accept(self._syntax.remove(self._text, keys))

    @property
    def changed(self) -> bool:
        return self._content != (self._original or b"")

    def save(self) -> Path | None:
        """Write the file. Returns its backup, which a new file doesn't have."""
        try:
            if self._original is None:
                self._path.resolve().parent.mkdir(parents=True, exist_ok=True)
            elif os.access(self._path, os.W_OK):
                write_atomically(self._backup, self._original)
            else:
                raise self._refusal("is read-only")
            if self._read() != self._original:
                raise UserError(f"Another program has just changed {self._path}. Try again.")
            write_atomically(self._path, self._content)
        except OSError as error:
            raise self._refusal(f"can't be written ({error.strerror})") from None
        return None if self._original is None else self._backup

    @property
    def _content(self) -> bytes:
        return (self._bom + self._text).encode()

    @property
    def _backup(self) -> Path:
        # Beside a link, not its target: that is often in a repository, and configs hold secrets.
        return self._path.with_name(f"{self._path.name}.kite-backup")

    def _backup_from_before(self, keys: Keys, value: object) -> "ConfigFile | None":
        """The backup, if adding this value is all that has happened since.

        Only it knows whether the table around the value was there before, and how it was spaced.
        """
        try:
            backup = ConfigFile(self._backup, self._syntax)
            if backup._original is None or keys[-1] in backup.table(keys[:-1]):
                return None
        except UserError:
            return None
        return backup if self._syntax.put(backup._text, keys, value) == self._text else None

    def _accept(self, edited: str) -> None:
        try:
            as_meant = _pruned(self._syntax.parse(edited)) == _pruned(self._settings)
        except ValueError:
            as_meant = False
        if not as_meant:
            raise self._refusal("repeats a name or has a layout that can't be edited safely")
        self._text = edited

    def _read(self) -> bytes | None:
        try:
            if self._path.stat().st_size > _LARGEST_MB * 2**20:
                raise self._refusal(f"is larger than {_LARGEST_MB} MB")
            return self._path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._refusal(f"can't be read ({error.strerror})") from None

    def _refusal(self, fault: str) -> UserError:
        return UserError(f"{self._path} {fault}. It was left as it is: mend it and try again.")


def _pruned(table: dict[str, Any]) -> dict[str, Any]:
    """The table without empty ones: in TOML, one with no header ends with its last value."""
    inner = {key: _pruned(item) if isinstance(item, dict) else item for key, item in table.items()}
    return {key: item for key, item in inner.items() if item != {}}
