"""One edition of the catalog: a SQLite file that never changes once it has been built."""

import sqlite3
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kite_desktop.base.errors import UserError
from kite_desktop.catalog.record import FULL, Record
from kite_desktop.catalog.securities import without_series

FORMAT = 4  # raise it with any change to the tables; older files are then rebuilt

_CACHE_KIB = 1500


class CatalogDamaged(UserError):
    """The error for a saved catalog that can't be read."""

    def __init__(self) -> None:
        super().__init__(
            "The saved instrument list is damaged and is being downloaded again. Try again shortly."
        )


class Store:
    """A reader of the file, even once it is deleted. Instruments are numbered in search order."""

    def __init__(self, file: Path, on_damage: Callable[[], None]) -> None:
        """Open the file. Raises CatalogDamaged, as does any read, if it is not of this format."""
        self._on_damage = on_damage
        try:
            self._connection = sqlite3.connect(
                f"{file.absolute().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise CatalogDamaged from error
        weakref.finalize(self, self._connection.close)
        self._connection.create_function("without_series", 1, without_series, deterministic=True)
        self.rows(f"PRAGMA cache_size = -{_CACHE_KIB}")
        if self.column("PRAGMA user_version") != [FORMAT]:
            raise CatalogDamaged

    def rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except (UnicodeEncodeError, OverflowError):
            return []  # SQLite can't hold such a value, so no row has it
        except sqlite3.DatabaseError as error:
            self._on_damage()
            raise CatalogDamaged from error

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def select(self, clause: str, *values: object, fields: Sequence[str] = FULL) -> list[Record]:
        rows = self.rows(f"SELECT {','.join(fields)} FROM instruments {clause}", *values)
        records = [dict(zip(fields, row, strict=False)) for row in rows]
        for record in records:
            record["active"] = bool(record["active"])
        return records

    def numbered(self, numbers: Sequence[int], fields: Sequence[str] = FULL) -> list[Record]:
        """The records with these numbers, in the order given."""
        return self.select(
            "JOIN (SELECT value FROM json_each(?)) ON number = value",
            str(list(numbers)),
            fields=fields,
        )
