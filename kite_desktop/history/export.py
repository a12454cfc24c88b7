"""A year's gains as a CSV file, a row for each sale and the purchase that it met."""

from pathlib import Path

from kite_desktop.base.csv_export import as_text, write_csv
from kite_desktop.finance.rupees import digits
from kite_desktop.history.coverage import Days
from kite_desktop.history.records import Records
from kite_desktop.history.tax import Year

_HEADER = (
    *("Symbol", "Class", "Entry date", "Exit date", "Quantity", "Buy value", "Sell value"),
    *("Profit", "Taxable profit", "Deductible charges", "Source", "Remark"),
)


def export_gains(records: Records, year: Year, file: Path) -> int:
    """The number of rows. A sale that can't be matched is there too, with no cost and no profit."""
    rows: list[tuple[object, ...]] = [_HEADER]
    gains = records.period(Days(year.first_day, year.last_day)).each_gain()
    is_checked = records.are_lots_checked()
    for name, gain_class, entry_day, day, quantity, *amounts, source, flag, is_left_out in gains:
        cells = [digits(round(amount, 4) + 0.0) for amount in amounts]
        remark = flag or ("unchecked" if source == "lots" and not is_checked else "")
        if is_left_out:
            gain_class = entry_day = ""
            cells, remark = ["", cells[1], "", "", ""], f"left out: {records.faults[name]}"
        described = as_text(name), gain_class, entry_day, day, digits(round(quantity, 4))
        origin = "tax P&L" if source == "console" else "fills"
        rows.append((*described, *cells, origin, remark.replace("_", " ")))
    write_csv(file, rows)
    return len(gains)
