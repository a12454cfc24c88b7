"""Made-up downloads in Console's layouts, and importing them."""

import csv
import itertools

import openpyxl

from tests.support.assistant import value_of
from tests.support.insights import MOST_BYTES

ISINS = {
    "INFY": "INE009A01021",
    "TCS": "INE467B01029",
    "ACME": "INE000A01011",
    "BOLT": "INE111B01012",
    "GOLDBEES": "INF204KB17I5",
    "NIFTYBEES": "INF204KB14I2",
}
TRADEBOOK = [
    *("symbol", "isin", "trade_date", "exchange", "segment", "series", "trade_type", "auction"),
    *("quantity", "price", "trade_id", "order_id", "order_execution_time"),
]
_EXITS = [
    *("Symbol", "ISIN", "Entry Date", "Exit Date", "Quantity", "Buy Value", "Sell Value", "Profit"),
    *("Period of Holding", "Fair Market Value", "Taxable Profit", "Turnover", "Brokerage", "STT"),
]
_HOLDINGS = [
    *("Symbol", "ISIN", "Sector", "Quantity Available", "Quantity Discrepant"),
    *("Quantity Long Term", "Quantity Pledged (Margin)", "Quantity Pledged (Loan)"),
    *("Average Price", "Previous Closing Price"),
]
_numbers = itertools.count(1)


def fill(day, symbol, quantity, price, **changes):
    """A tradebook's row, later in its day than any made before. A sale's quantity is negative."""
    number = next(_numbers)
    is_contract = symbol.endswith(("FUT", "0CE", "0PE"))
    row = (
        *(symbol, ISINS.get(symbol, ""), day, "NSE", "FO" if is_contract else "EQ"),
        *("" if is_contract else "EQ", "buy" if quantity > 0 else "sell", "false"),
        *(f"{abs(quantity):.6f}", f"{price:.6f}", str(number), str(1200000000000000 + number)),
        f"{day}T10:00:00",
    )
    return dict(zip(TRADEBOOK, row, strict=True)) | changes


def write_csv(file, rows, **dialect):
    with file.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text, **dialect).writerows(rows)
    return file


def write_workbook(file, sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append([None, *row])
    workbook.save(file)
    return file


def tradebook(file, fills, days=None, client=None):
    """With `days`, it has the workbook's titles, as if that had been saved as CSV."""
    rows = [TRADEBOOK, *(row.values() for row in fills)]
    if days:
        segment = "Futures & Options" if fills and fills[0]["segment"] == "FO" else "Equity"
        rows[:1] = [
            *_titles(client, f"Tradebook for {segment} from {days[0]} to {days[1]}"),
            [name.replace("_", " ").title() for name in TRADEBOOK],
        ]
    if file.suffix == ".xlsx":
        return write_workbook(file, {"Equity": rows})
    return write_csv(file, rows)


def exit_row(symbol, entry, day, quantity, bought, sold, brokerage=0, stt=0):
    profit = sold - bought
    values = (quantity, bought, sold, profit, 0, 0, profit, 0, brokerage, stt)
    return [symbol, ISINS.get(symbol), entry, day, *values]


def tax_pnl(file, days, sections, client="AB1234", charges=0, debits=(), dividends=()):
    """`sections` has the exits under labels such as "Equity - Short Term"."""
    span = f"from {days[0]} to {days[1]}"
    exits = [row for label, rows in sections.items() for row in ([], [label], [], _EXITS, *rows)]
    summary = [
        ["Charges"],
        ["Account Head", "Amount"],
        ["Brokerage - Z", charges],
        ["Other Charges"],
    ]
    debited = [[f"DP Charges of Asha Rao on {day}", day, amount, 0] for day, amount in debits]
    paid = [[symbol, ISINS[symbol], day, 1, amount, amount] for symbol, day, amount in dividends]
    return write_workbook(
        file,
        {
            "Tradewise Exits": [*_titles(client, f"Tradewise Exits {span}"), *exits],
            "Equity": [*_titles(client, f"Taxpnl Statement for Equity {span}"), *summary],
            "Other Debits and Credits": [
                ["Equity"],
                ["Particulars", "Posting Date", "Debit", "Credit"],
                *debited,
            ],
            "Equity Dividends": [
                [
                    "Symbol",
                    "ISIN",
                    "Ex-date",
                    "Quantity",
                    "Dividend Per Share",
                    "Net Dividend Amount",
                ],
                *paid,
                ["Total Dividend Amount", sum(row[-1] for row in paid)],
            ],
        },
    )


def holdings(file, day, held, client=None):
    """`held` has each symbol's quantity, average price and closing price."""
    rows = [
        [symbol, ISINS.get(symbol), "SOFTWARE", quantity, 0, 0, 0, 0, average, close]
        for symbol, (quantity, average, close) in held.items()
    ]
    sheet = [*_titles(client, f"Equity Holdings Statement as on {day}"), _HOLDINGS, *rows]
    return write_workbook(file, {"Equity": sheet, "Combined": sheet})


def _titles(client, title):
    person = [["Client Name", "Asha Rao"], ["PAN", "ABCPR1234Z"]]
    return [[], ["Client ID", client], *person, [], [title], []]


async def import_files(rig, *files):
    account = await rig.core.profiles.open()
    return [await rig.core.history.import_file(account, file) for file in files]


async def history(assistant, mode, **arguments):
    """The answer, which must be small unless the call asked for more."""
    result = await assistant.raw("history", mode=mode, **arguments)
    assert "top" in arguments or len(result.content[0].text.encode()) < MOST_BYTES
    return value_of(result)
