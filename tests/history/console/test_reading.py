"""A file as people really have it gives the same rows as a clean one, or a clear refusal."""

import contextlib
import random
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pytest

from kite_desktop.history.console.reader import read_download
from kite_desktop.history.console.sheets import MOST_BYTES, Refused
from kite_desktop.history.statement import Statement
from tests.support.statements import (
    TRADEBOOK,
    exit_row,
    fill,
    holdings,
    tax_pnl,
    tradebook,
    write_csv,
    write_workbook,
)

TODAY = date(2027, 1, 5)
YEAR = ("2026-04-01", "2027-03-31")
FILLS = [
    fill("2026-04-02", "INFY", 1200, 1500.5),
    fill("2026-05-06", "INFY", -200, 1610.25),
    fill("2026-05-06", "TOTAL", 7, 70.6),
]


def read(file):
    return read_download(file, TODAY)


def refusal(file):
    with pytest.raises(Refused) as caught:
        read(file)
    return str(caught.value)


def rows(**respell):
    changed = [row | {name: how(row[name]) for name, how in respell.items()} for row in FILLS]
    return [TRADEBOOK, *(list(row.values()) for row in changed)]


def spelt(pattern):
    return lambda cell: datetime.fromisoformat(cell).strftime(pattern)


@pytest.fixture
def clean(tmp_path):
    return read(tradebook(tmp_path / "clean.csv", FILLS)).fills


def test_a_clean_file_gives_exact_fills(clean):
    assert [(it.day, it.symbol, it.is_buy, it.quantity, it.price) for it in clean] == [
        (date(2026, 4, 2), "INFY", True, 1200, Decimal("1500.5")),
        (date(2026, 5, 6), "INFY", False, 200, Decimal("1610.25")),
        (date(2026, 5, 6), "TOTAL", True, 7, Decimal("70.6")),
    ]


SPELLINGS = {
    "day first": rows(trade_date=spelt("%d/%m/%Y")),
    "month first": rows(trade_date=spelt("%m/%d/%y")),
    "month names": rows(
        trade_date=spelt("%d-%b-%y"), order_execution_time=spelt("%B %d, %Y %I:%M %p")
    ),
    "serial days": rows(trade_date=lambda day: date.fromisoformat(day).toordinal() - 693594),
    "grouped": rows(
        quantity=lambda it: f"{float(it):,.0f}", price=lambda it: f"₹ {float(it):,.2f}"
    ),
    "float noise": rows(price=lambda it: f"{float(it) - 0.000024:.6f}"),
    "shouted and padded": rows(trade_type=str.upper, symbol=lambda it: f" {it.lower()} "),
    "ids kept as text": rows(order_id=lambda it: f'="{it}"', trade_id=lambda it: f"'00{it}"),
    "titles and a total": [["My trades"], [], *rows(), [], ["Total", *[""] * 7, 1407, 3181.35]],
    "the header again": [*rows()[:2], [], rows()[0], *rows()[2:]],
    "columns reversed": [row[::-1] for row in rows()],
    "a column of notes": [[*row, "note"] for row in rows()],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_same_fills(tmp_path, clean, spelling):
    assert read(write_csv(tmp_path / "book.csv", SPELLINGS[spelling])).fills == clean


@pytest.mark.parametrize("delimiter", ";\t")
def test_a_european_spreadsheets_file_gives_the_same_fills(tmp_path, clean, delimiter):
    def european(cell):
        return f"{float(cell):,g}".translate(str.maketrans(",.", ".,"))

    table = rows(quantity=european, price=european, trade_date=spelt("%d.%m.%Y"))
    file = write_csv(tmp_path / "book.csv", table, delimiter=delimiter)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())

    assert read(file).fills == clean


def test_a_workbook_of_typed_cells_gives_the_same_fills_whatever_its_name(tmp_path, clean):
    table = rows(trade_date=date.fromisoformat, quantity=float, price=float, trade_id=int)

    assert read(write_workbook(tmp_path / "book.csv", {"Sheet1": table})).fills == clean


def test_the_order_of_day_and_month_is_never_guessed(tmp_path, clean):
    table = rows(trade_date=spelt("%d/%m/%Y"), order_execution_time=spelt("%d/%m/%Y %H:%M"))
    title = ["Tradebook for Equity from 2026-04-01 to 2026-12-31"]

    assert "Row 2: the trade date '02/04/2026' could have" in refusal(
        write_csv(tmp_path / "bare.csv", table)
    )
    assert read(write_csv(tmp_path / "titled.csv", [title, *table])).fills == clean


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (rows(price=lambda _: "n/a"), "Row 2: the price 'n/a' is not a number"),
        (rows(price=lambda _: "NaN"), "is not a number"),
        (rows(quantity=lambda _: "-5"), "the quantity '-5' must be more than 0"),
        (rows(trade_type=lambda _: "hold"), "is not buy or sell"),
        (rows(trade_date=lambda _: "2027-06-01"), "still to come, 2027-06-01"),
        (rows(segment=lambda _: "COM"), "Download the tax P&L instead"),
        ([*rows(), rows()[1][:10]], "Row 5 is cut short"),
        ([*rows(), [*rows()[1], "500"]], "Row 5 has more cells than its header"),
        ([row[:9] + row[10:] for row in rows()], "a tradebook without the column price"),
        ([["Tradebook for Equity (external trades)"], *rows()], "external trades"),
        ([["Instrument", "Qty.", "Avg. cost"]], "Kite's list of holdings"),
        ([["Time", "Type", "Instrument", "Product", "Status"]], "Download the tradebook"),
        ([["particulars", "posting_date", "voucher_type", "debit"]], "Console's ledger"),
        ([["Symbol", "Ex-date", "Qty", "Dividend per share"]], "dividend report"),
        ([*rows(), rows()[0][:9], rows()[1][:9]], "Row 6 is under a header with no price"),
        (
            rows(trade_date=lambda _: "?", order_execution_time=lambda _: "0226-04-02T10:00:00"),
            "the trade date '?' is not a date",
        ),
        ([], "It is not the tradebook"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, table, reason):
    assert reason in refusal(write_csv(tmp_path / "file.csv", table))


def test_a_file_past_the_limit_is_refused_unread_whether_packed_or_not(tmp_path):
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with zipfile.ZipFile(packed := tmp_path / "packed.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = MOST_BYTES + 1

    assert refusal(large).startswith("It is over 250 MB")
    assert refusal(packed).startswith("Unpacked, it is over 250 MB")


def test_the_client_comes_from_the_file_or_else_from_consoles_name_for_it(tmp_path):
    named = tradebook(tmp_path / "tradebook-zx9876-EQ (1).csv", FILLS)
    titled = tradebook(tmp_path / "tradebook-ZX9876-EQ.xlsx", FILLS, YEAR, "AB1234")

    assert [read(it).heading.client_id for it in (named, titled)] == ["ZX9876", "AB1234"]


def test_a_range_that_runs_past_the_download_covers_only_until_yesterday(tmp_path):
    heading = read(tradebook(tmp_path / "book.csv", FILLS, YEAR)).heading

    assert (heading.first_day, heading.last_day) == (date(2026, 4, 1), date(2027, 1, 4))


@pytest.fixture
def samples(tmp_path):
    exits = {"Equity": [exit_row("INFY", "2025-01-02", "2026-05-06", 10, 14000, 16000, 1, 16)]}
    paid = {"debits": [("2026-05-06", 15.34)], "dividends": [("INFY", "2026-04-20", 220)]}
    return [
        tradebook(tmp_path / "book.csv", FILLS, YEAR, "AB1234"),
        tradebook(tmp_path / "book.xlsx", FILLS, YEAR, "AB1234"),
        tax_pnl(tmp_path / "tax.xlsx", YEAR, exits, charges=17, **paid),
        holdings(tmp_path / "held.xlsx", "2026-06-01", {"INFY": (1000, 1500.5, 1600)}),
    ]


def test_what_is_stored_is_read_back_whole(samples):
    for statement in map(read, samples):
        assert statement.heading.rows
        assert Statement.decode(statement.heading, statement.encode_body()) == statement


def test_a_row_of_totals_is_no_holding(tmp_path):
    table = [
        ["Symbol", "ISIN", "Quantity Available", "Average Price", "Previous Closing Price"],
        ["TOTAL", "INE336X01012", 5, 70, 72],
        ["Total", "", 5, 70, 72],
    ]

    assert [it.quantity for it in read(write_csv(tmp_path / "held.csv", table)).holdings] == [5]


def mangled(content, dice):
    content = bytearray(content)
    for _ in range(dice.randint(1, 4)):
        at = dice.randrange(len(content))
        noise = [b"", b",", b'"', b"\n", b"-", b"9" * 30, b"e999", b"\xff", "²".encode(), b"0"]
        content[at : at + dice.choice((0, 1, 1, 8))] = dice.choice(noise)
    return bytes(content)


def damaged(sample, file, dice):
    """A copy with a few bytes changed: mostly within a workbook's parts, or it is just no ZIP."""
    if sample.suffix != ".xlsx" or dice.random() < 0.1:
        file.write_bytes(mangled(sample.read_bytes(), dice))
        return file
    with zipfile.ZipFile(sample) as whole, zipfile.ZipFile(file, "w") as copy:
        target = dice.choice([it for it in whole.namelist() if "sheet" in it or "shared" in it])
        for name in whole.namelist():
            part = whole.read(name)
            copy.writestr(name, mangled(part, dice) if name == target else part)
    return file


def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, samples):
    dice, accepted = random.Random(1), 0
    for _ in range(400):
        with contextlib.suppress(Refused):
            statement = read(damaged(dice.choice(samples), tmp_path / "damaged", dice))
            body = statement.encode_body()
            assert Statement.decode(statement.heading, body).encode_body() == body
            accepted += 1
    assert 20 < accepted < 380
