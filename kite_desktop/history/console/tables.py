"""The titles and tables in a sheet. Tables are found by their headers, never by their place."""

import contextlib
import re
from collections.abc import Callable, Container, Iterable, Sequence, Set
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

_KEY_COLUMNS = frozenset({"symbol", "particulars", "isin", "instrument"})  # each makes a header
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_PLAIN_NUMBERS = re.compile(r"(?:[0-9]{1,13}+(?:\.[0-9]{1,20}+)?+\n)*+")
_PLAIN_IDS = re.compile(r"(?:[1-9][0-9]{0,39}+\n)*+")
_ISIN = re.compile(r"IN[A-Z0-9]{9}\d")
_NOTHING = frozenset({"", "-", "na", "n/a", "null", "none", "nan"})
_REPORT_EVERY = 20_000
_ROWS_TO_JUDGE_BY = 1000


def name_of(cell: Cell) -> str:
    """A header or a label, whatever its case and punctuation: `trade_date` for "Trade Date"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cells.text(cell)).lower()
    return "_".join(re.findall(r"[a-z0-9]+", words))


@dataclass
class Table:
    """Each method gives a whole column, and raises Refused naming the first cell that is wrong."""

    titles: list[str]  # those between it and the table before, as `name_of` writes them
    headers: list[str]
    rows: list[Sequence[Cell]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return all(name in self.headers for name in names)

    def under(self, titles: Container[str]) -> str | None:
        """The nearest of those titles above it."""
        return next((title for title in reversed(self.titles) if title in titles), None)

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
            lambda it: None if _is_nothing(it) else cells.number(it, comma),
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
        return (days[0], days[-1]) if days and days[0] >= cells.EARLIEST else None

    def values(self, label: str) -> list[Cell]:
        return [note[1] for note in self.notes if note[1:] and name_of(note[0]) == label]


def tables_of(sheets: Iterable[Sheet], signs: Set[str], columns: Sequence[str]) -> list[Table]:
    """Those with any of `signs`. One that lacks any of `columns` is refused, never passed over."""
    tables = [table for sheet in sheets for table in sheet.tables if signs & {*table.headers}]
    for table in tables:
        if table.rows and (lacking := [name for name in columns if not table.has(name)]):
            raise Refused(f"Row {table.lines[0]} is under a header with no {', '.join(lacking)}.")
    return [table for table in tables if table.has(*columns)]


def scan(rows: Iterable[Sequence[Cell]], on_progress: Callable[[int], object]) -> Sheet:
    sheet, titles = Sheet(), list[str]()
    table, width, key_column = None, 0, 0
    keys: set[Cell] = set()  # symbols that have begun a row of data, and so will again
    for line, row in enumerate(rows, 1):
        if line % _REPORT_EVERY == 0:
            on_progress(line)
        if table and len(row) == width and (row[key_column] in keys or _is_data(row, key_column)):
            keys.add(row[key_column])
            table.rows.append(row)
            table.lines.append(line)
        elif filled := [cell for cell in row if str(cell).strip()]:
            names = list(map(name_of, row))
            if len(filled) > 2 and (known := _KEY_COLUMNS.intersection(names)):
                table = Table(titles or (table.titles if table else []), names)
                sheet.tables.append(table)
                titles, width, key_column = [], len(row), names.index(max(known))
            elif table and len(filled) > 2 and not _is_total(filled):
                if any(names[width:]):
                    raise Refused(f"Row {line} has more cells than its header.")
                table.rows.append(row)
                table.lines.append(line)
            else:
                sheet.notes.append(filled)
                titles.append(name_of(filled[0]))
    return sheet


def _is_data(row: Sequence[Cell], key_column: int) -> bool:
    """Whether it plainly is. A row that isn't may still be, on a closer look."""
    key = name_of(row[key_column])
    is_plain = key and key not in _KEY_COLUMNS and "total" not in key
    return bool(is_plain) and sum(1 for cell in row if str(cell).strip()) > 2


def _is_total(filled: list[Cell]) -> bool:
    """TOTAL is also a share's symbol, but its rows have an ISIN or say buy or sell."""
    is_about_one = any(_isin(cell) or name_of(cell) in ("buy", "sell") for cell in filled)
    return "total" in name_of(filled[0]) and not is_about_one


def _is_nothing(cell: Cell) -> bool:
    return cells.text(cell).lower() in _NOTHING


def _text(cell: Cell) -> str:
    return "" if _is_nothing(cell) else plain(cells.text(cell), 100).upper()


def _symbol(cell: Cell) -> str:
    if not (symbol := plain(cells.text(cell), 100).upper().removesuffix("#")):
        raise ValueError(cell)
    return symbol


def _isin(cell: Cell) -> str:
    return isin if _ISIN.fullmatch(isin := _text(cell)) else ""
