"""A workbook or a CSV file as rows of cells."""

import csv
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from kite_desktop.base.errors import UserError

Cell = Any  # text, or from a workbook also a number, a boolean, a date or a time

MOST_BYTES = 250 * 10**6

_DELIMITERS = ",;\t|"
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_WORKBOOK = b"PK"


class Refused(UserError):
    """A file can't be imported. The reason follows the file's name."""


def read_sheets(file: Path) -> Iterator[Iterable[Sequence[Cell]]]:
    """Each sheet's rows, from its first. It goes by the content, whatever the file is named."""
    try:
        if not file.is_file():
            raise Refused("It is a folder." if file.is_dir() else "There is no such file.")
        _check_size(file.stat().st_size, "It is")
        with file.open("rb") as opened:
            start = opened.read(8)
        if start.startswith((_WORKBOOK, _OLD_OR_LOCKED_WORKBOOK)):
            yield from _workbook_sheets(file, is_packed=start.startswith(_WORKBOOK))
        elif start.startswith(b"%PDF"):
            raise Refused("It is a PDF. Download the tradebook or the tax P&L as XLSX instead.")
        else:
            yield _csv_rows(file)
    except OSError as error:
        raise Refused(f"It can't be read: {error.strerror}.") from error


def _check_size(size: int, subject: str) -> None:
    if size > MOST_BYTES:
        raise Refused(
            f"{subject} over {MOST_BYTES // 10**6} MB, the most that can be imported. "
            "Download a shorter range of days."
        )


def _workbook_sheets(file: Path, *, is_packed: bool) -> Iterator[list[list[Cell]]]:
    # Not openpyxl: Console declares each sheet to be the one cell A1, and it believes that.
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        if is_packed:
            with zipfile.ZipFile(file) as packed:
                _check_size(sum(part.file_size for part in packed.infolist()), "Unpacked, it is")
        with file.open("rb") as opened, CalamineWorkbook.from_filelike(opened) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                yield sheet.to_python(skip_empty_area=False)
    except PasswordError as error:
        raise Refused("It is locked with a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise Refused("It is a damaged workbook, or a ZIP file. Download it again.") from error


def _csv_rows(file: Path) -> Iterator[list[str]]:
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        start = text.read(2**16)
        if "\0" in start:
            raise Refused("It is neither a workbook nor UTF-8 text. Save it as XLSX or CSV UTF-8.")
        text.seek(0)
        header = next((line for line in start.splitlines() if "symbol" in line.lower()), start)
        rows = csv.reader(text, delimiter=max(_DELIMITERS, key=header.count), skipinitialspace=True)
        try:
            yield from rows
        except csv.Error as error:
            raise Refused(f"Line {rows.line_num} is not CSV: {error}.") from error
