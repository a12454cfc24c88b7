import csv

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from kite_desktop import practice
from kite_desktop.ui.windows.history.charts import MonthChart
from tests.support import statements
from tests.support.statements import holdings, tradebook, write_csv
from tests.support.waiting import eventually
from tests.support.windows import fill, find, names, pick, press, see, text_of
from tests.ui.windows.test_every_page import check

TRADES = [
    statements.fill("2025-06-02", "INFY", 10, 1500),
    statements.fill("2025-11-03", "INFY", -10, 1400),
    statements.fill("2026-04-06", "ACME", 10, 100),
    statements.fill("2026-06-01", "ACME", -15, 150),
    statements.fill("2026-04-06", "BOLT", 100, 10),
]


def drop(window, *files):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(file)) for file in files])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window.pages["history"], event(QPointF(50, 50), *how))


@pytest.fixture
async def window(fresh, open_windows):
    windows = open_windows(fresh)
    await press(windows.welcome, "Start with my statements")
    await eventually(lambda: windows.main)
    await see(windows.main, "Drop Console's downloads here")
    windows.main.windows = windows
    return windows.main


@pytest.fixture
async def filled(window, tmp_path):
    held = holdings(tmp_path / "held.xlsx", "2027-01-04", {"BOLT": (200, 5, 12)})
    drop(window, tradebook(tmp_path / "book.xlsx", TRADES, ("2025-04-01", "2027-01-04")), held)
    await see(window, "200 held, but history has 100")
    return window


async def test_dropped_files_are_imported_or_named_and_can_be_undone(fresh, window, tmp_path):
    book = tradebook(tmp_path / "book.xlsx", TRADES[:2], ("2025-04-01", "2026-03-31"))
    kites = write_csv(tmp_path / "<b>kite.csv", [["Instrument", "Qty.", "Avg. cost"]])

    drop(window, kites, book)

    await see(window, "<b>kite.csv: not imported. It is Kite's list of holdings")
    await see(window, "book.xlsx: Tradebook (Equity), 2 fills, 2025-04-01 to 2026-03-31.")
    await see(window, "Tradebook (Equity) for 2026-04-01 to 2027-01-04")
    await see(window, "−₹1,000")
    assert "November: −₹1,0" in window.findChild(MonthChart).accessibleDescription()
    assistant = await fresh.connect()
    assert (await statements.history(assistant, "pnl"))["gross"] == -1000

    await press(window, "Undo import 1")

    await eventually(lambda: "Realised P&L" not in text_of(window))
    assert (await statements.history(assistant, "pnl"))["gross"] is None


async def test_lots_are_mended_with_an_opening_lot_and_a_bonus(filled):
    await press(filled, "Mend ACME")
    assert (await find(filled, "Quantity")).text() == "5"
    await fill(filled, "Price paid", "₹40")
    await fill(filled, "Date", "01/02/2024", enter=True)
    await see(filled, "Date: write it as")
    await check(filled)
    await fill(filled, "Date", "1 Feb 2024", enter=True)
    await see(filled, "+₹1,050")

    await press(filled, "Mend BOLT")
    await pick(filled, "What is missing", "Bonus")
    for name, typed in (("Date", "2026-08-03"), ("For every", "1"), ("You were given", "1")):
        await fill(filled, name, typed)
    await press(filled, "Add the correction")
    await see(filled, "Every lot matches the holdings statement of 2027-01-04.")

    await press(filled, "Remove BOLT: a bonus of 1 for every 1, on 2026-08-03")
    await find(filled, "Mend BOLT")


async def test_the_chosen_years_gains_are_exported(filled, tmp_path):
    await pick(filled, "Financial year", "2025-26")
    await see(filled, "−₹1,000")

    await press(filled, "Export gains")
    dialog = await eventually(lambda: filled.findChild(QFileDialog))
    dialog.fileSelected.emit(str(file := tmp_path / "gains.csv"))
    dialog.close()

    await see(filled, "Exported 1 row")
    (row,) = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert (row["Symbol"], row["Class"], row["Profit"]) == ("INFY", "short_term", "-1000")


async def test_another_account_gets_a_profile_of_its_own(fresh, filled):
    await fill(filled, "Name of the new profile", "huf", enter=True)

    await eventually(lambda: "Mend ACME" not in names(filled))
    assert (await find(filled, "Profile")).currentText() == "huf"
    assert fresh.core.profiles.default == "personal"


async def test_keys_are_added_later_to_the_same_profile(fresh, filled):
    filled.navigate_to("accounts")
    await see(filled, "assistants see only imported statements")

    await press(filled, "Add a Kite app to personal")
    welcome = filled.windows.welcome
    await press(welcome, "Continue")
    await fill(welcome, "API key", practice.API_KEY)
    await fill(welcome, "API secret", practice.API_SECRET, enter=True)

    await see(welcome, "Step 3 of 6")
    assert fresh.core.settings.profiles == ["personal"]
    assert not fresh.core.profiles.accounts["personal"].has_no_app
