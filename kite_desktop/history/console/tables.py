"""The titles and tables in a sheet. Tables are found by their headers, never by their place."""

import contextlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import repeat
from operator import itemgetter
from typing import TypeVar

from kite_desktop.base.text import plain
from kite_desktop.history.console import cells
from kite_desktop.history.console.sheets import Cell, Refused
from kite_desktop.history.statement import ID_WIDTH

T = TypeVar("T")
Span = tuple[date, date]

_FIRST_COLUMNS = frozenset({"symbol", "particulars", "instrument"})
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_PLAIN_NUMBERS = re.compile(r"(?:[0-9]{1,13}+(?:\.[0-9]{1,20}+)?+\n)*+")
_PLAIN_IDS = re.compile(r"(?:[1-9][0-9]{0,39}+\n)*+")
_ISIN = re.compile(r"IN[A-Z0-9]{9}\d")
_NOTHING = frozenset({"", "-", "na", "n_a", "null", "none", "nan"})
_REPORT_EVERY = 20_000
_ROWS_TO_JUDGE_BY = 1000


def name_of(cell: Cell) -> str:
    """A header or a label, whatever its case and punctuation: `trade_date` for "Trade Date"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(cell)).lower()
    return "_".join(re.findall(r"[a-z0-9]+", words))


@dataclass
class Table:
    """Each method gives a whole column, and raises Refused naming the first cell that is wrong."""

    label: str  # the last title above it, as `name_of` writes it
    headers: list[str]
    rows: list[Sequence[Cell]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return all(name in self.headers for name in names)

    def cells(self, name: str) -> list[Cell]:
        """Blanks, if there is no such column."""
        if name not in self.headers:
            return [""] * len(self.rows)
        column = self.headers.index(name)
        try:
            return list(map(itemgetter(column), self.rows))
        except IndexError:
            line = self.lines[[len(row) <= column for row in self.rows].index(True)]
            raise Refused(f"Row {line} is cut short. Download the file again.") from None

    def parsed(self, name: str, parse: Callable[[Cell], T], expected: str) -> list[T]:
        column = self.cells(name)
        values = dict.fromkeys(column)  # most columns repeat a few values
        for cell in values:
            try:
                values[cell] = parse(cell)
            except (ValueError, KeyError):
                raise self.refusal(name, column.index(cell), f"is not {expected}") from None
        return list(map(values.__getitem__, column))  # type: ignore[arg-type]

    def refusal(self, name: str, row: int, fault: str) -> Refused:
        cell = plain(self.cells(name)[row], 40)
        return Refused(f"Row {self.lines[row]}: the {name.replace('_', ' ')} '{cell}' {fault}.")

    def texts(self, name: str) -> list[str]:
        return self.parsed(name, _text, "text")

    def symbols(self) -> list[str]:
        return self.parsed("symbol", _symbol, "a symbol")

    def isins(self) -> list[str]:
        """Blank where there is none, since a placeholder would join unrelated securities."""
        return self.parsed("isin", _isin, "an ISIN")

    def numbers(self, name: str) -> list[Decimal]:
        comma = self.has_decimal_comma
        if not comma and (column := self._as_console_wrote(name, _PLAIN_NUMBERS)):
            return list(map(Decimal, column))
        return self.parsed(name, lambda cell: cells.number(cell, comma), "a number")

    def identifiers(self, name: str) -> list[str]:
        if column := self._as_console_wrote(name, _PLAIN_IDS):
            return list(map(str.zfill, column, repeat(ID_WIDTH)))
        return self.parsed(name, cells.identifier, "an id")

    def optional_numbers(self, name: str) -> list[Decimal | None]:
        comma = self.has_decimal_comma
        return self.parsed(
            name,
            lambda it: None if name_of(it) in _NOTHING else cells.number(it, comma),
            "a number",
        )

    def days(self, name: str, within: Span | None = None) -> list[date]:
        """01/02/2024 is read as the table's other dates show, or as fits `within`."""
        readings = self.parsed(name, cells.day_readings, "a date")
        distinct = set(readings)
        orders = [0] if all(one == other for one, other in distinct) else self._date_orders
        if len(orders) > 1 and within:
            first, last = within
            orders = [n for n in orders if all(first <= (it[n] or last) <= last for it in distinct)]
        if len(orders) != 1:
            row = [one != other for one, other in readings].index(True)
            fault = "could have its day or its month first. Import the file as Console gave it"
            raise self.refusal(name, row, fault)
        return list(map(itemgetter(orders[0]), readings))

    def _as_console_wrote(self, name: str, lines: re.Pattern[str]) -> list[str] | None:
        """The column, if one match over all of it shows that no cell needs a closer look."""
        column = self.cells(name)
        with contextlib.suppress(TypeError):  # a workbook's numbers
            joined = "\n".join([*column, ""])
            if joined.count("\n") == len(column) and lines.fullmatch(joined):
                return column
        return None

    @cached_property
    def has_decimal_comma(self) -> bool:
        sample = self.rows[:_ROWS_TO_JUDGE_BY]
        return any(cells.has_decimal_comma(cell) for row in sample for cell in row)

    @cached_property
    def _date_orders(self) -> list[int]:
        """Those of day first (0) and month first (1) under which all its dates exist."""
        readings = {
            each
            for name in ("trade_date", "entry_date", "exit_date", "ex_date", "posting_date", "date")
            if self.has(name)
            for each in self.parsed(name, cells.day_readings, "a date")
        }
        return [order for order in (0, 1) if all(each[order] for each in readings)]


@dataclass
class Sheet:
    notes: list[list[Cell]] = field(default_factory=list)  # titles, and labels with their values
    tables: list[Table] = field(default_factory=list)

    def title(self, start: str) -> str | None:
        """The first title that begins so, or has that after its first words."""
        titles = (str(note[0]) for note in self.notes)
        return next((title for title in titles if start in name_of(title)), None)

    def span(self, title: str) -> Span | None:
        """The days in that title."""
        try:
            days = sorted(map(date.fromisoformat, _ISO_DAY.findall(self.title(title) or "")))
        except ValueError:
            return None
        return (days[0], days[-1]) if days and days[0].year >= 1980 else None

    def values(self, label: str) -> list[Cell]:
        return [note[1] for note in self.notes if note[1:] and name_of(note[0]) == label]


def scan(rows: Iterable[Sequence[Cell]], on_progress: Callable[[int], object]) -> Sheet:
    sheet, label = Sheet(), ""
    table, width, key_column, key = None, 0, 0, None
    for line, row in enumerate(rows, 1):
        if line % _REPORT_EVERY == 0:
            on_progress(line)
        # Nearly every row: as wide as its header, mostly filled, and not that header again.
        if table and len(row) == width and row.count("") * 2 < width and row[key_column] != key:
            table.rows.append(row)
            table.lines.append(line)
            continue
        if not (filled := [cell for cell in row if str(cell).strip()]):
            continue
        names = list(map(name_of, row))
        if len(filled) > 2 and (keys := _FIRST_COLUMNS.intersection(names)):
            sheet.tables.append(table := Table(label, names))
            width, key_column = len(row), names.index(max(keys))
            key = row[key_column]
        elif table and len(filled) > 2 and not _is_total(filled, width):
            if any(names[width:]):
                raise Refused(f"Row {line} has more cells than its header.")
            table.rows.append(row)
            table.lines.append(line)
        else:
            sheet.notes.append(filled)
            label = name_of(filled[0]) if len(filled) == 1 else label
    return sheet


def _is_total(filled: list[Cell], width: int) -> bool:
    """TOTAL is also a share's symbol, but its rows are full."""
    return len(filled) * 2 <= width and "total" in name_of(filled[0])


def _text(cell: Cell) -> str:
    return "" if name_of(cell) in _NOTHING else plain(cells.text(cell), 100).upper()


def _symbol(cell: Cell) -> str:
    if not (symbol := plain(cells.text(cell), 100).upper().removesuffix("#")):
        raise ValueError(cell)
    return symbol


def _isin(cell: Cell) -> str:
    return isin if _ISIN.fullmatch(isin := _text(cell)) else ""
