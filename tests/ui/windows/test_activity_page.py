import codecs
import csv

import pytest
from PySide6.QtWidgets import QFileDialog

from kite_desktop.base.errors import UserError
from kite_desktop.trading.journal.store import Filter
from kite_desktop.ui.tray import Commands
from kite_desktop.ui.windows.activity.export import export
from kite_desktop.ui.windows.activity.model import PAGE
from tests.support.assistant import RESTING_BUY
from tests.support.trader import PRICE_ALERT, Trader
from tests.support.waiting import eventually
from tests.support.windows import declined_entry, fill, pick, press, see, text_of


async def record(rig, count, **details):
    for number in range(count):
        await rig.core.trading.journal.save(declined_entry(rig.clock, number, **details))


def read_csv(file, **dialect):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, **dialect))


async def test_a_proposal_is_followed_live_with_what_was_shown(rig, assistant, open_windows):
    window = open_windows(rig, "activity").main
    page = window.pages["activity"]
    await see(window, "Nothing has been proposed yet")
    call = assistant.begin("orders", mode="place", **RESTING_BUY)
    question = await rig.person.next_question()
    await eventually(lambda: page.model.lines)
    page.table.selectRow(0)
    await see(window, "Waiting for approval")

    question.decline()
    await call
    await see(window, "Declined in the dialog")
    assert page.model.index(0, 2).data() == "Declined"
    for expected in ("Test Assistant (self-reported)", "₹1,450.00", "Nothing was sent."):
        assert expected in text_of(window)


async def test_an_unknown_attempt_stands_out_until_dismissed(rig, assistant, open_windows):
    rig.person.always = "approve"
    rig.wire.drop("POST", "/orders")
    call = assistant.begin("orders", mode="place", **RESTING_BUY)
    await eventually(lambda: rig.wire.writes)
    await eventually(lambda: rig.clock.advance(0.1) or call.done())
    window = open_windows(rig, "activity").main
    model = window.pages["activity"].model
    await eventually(lambda: model.index(0, 2).data() == "⚠ Unknown")
    await press(window, "Show what is unknown")
    await press(window, "Dismiss")
    await eventually(lambda: "may or may not" not in text_of(window))
    assert model.index(0, 2).data() == "Unknown"
    assert not rig.core.trading.journal.unsettled()


async def test_older_lines_come_on_scrolling_and_filters_reach_them(rig, open_windows):
    await record(rig, PAGE + 30)
    window = open_windows(rig, "activity").main
    page = window.pages["activity"]
    await eventually(lambda: len(page.model.lines) == PAGE)
    await eventually(lambda: page.table.scrollToBottom() or len(page.model.lines) == PAGE + 30)

    await fill(window, "Search", "229 infy")
    await eventually(lambda: [it.headline for it in page.model.lines] == ["Buy 229 INFY"])
    await pick(window, "Status", "Went through")
    await see(window, "Nothing matches")


async def test_the_export_honours_the_filter(rig, open_windows, tmp_path):
    await record(rig, 12)
    window = open_windows(rig, "activity").main
    await fill(window, "Search", "11")
    await press(window, "Export as CSV")
    dialog = window.findChild(QFileDialog)
    dialog.setDirectory(str(tmp_path))
    dialog.accept()
    await see(window, "Exported 1 proposal")

    file = tmp_path / "kite-activity-2027-01-05.csv"
    assert file.read_bytes().count(codecs.BOM_UTF8) == 1
    assert file.read_bytes().startswith(codecs.BOM_UTF8)
    _, (_, *cells) = read_csv(file)
    assert cells == ["default", "Claude", "Buy 11 INFY", "Declined", "Declined", "Over ₹5,000."]


async def test_a_long_export_has_every_line_once(rig, tmp_path):
    await record(rig, 1001)
    assert await export(rig.core.trading.journal, Filter(), file := tmp_path / "out.csv") == 1001
    assert [row[3] for row in read_csv(file)[1:]] == [f"Buy {n} INFY" for n in range(1000, -1, -1)]


async def test_no_cell_can_become_a_formula(rig, tmp_path):
    journal, file = rig.core.trading.journal, tmp_path / "out.csv"
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", 'a;"=1"', 'a",=1', "a\n=1"]
    for number, text in enumerate(texts):
        await journal.save(declined_entry(rig.clock, number, headline=text, client=text))
    assert await export(journal, Filter(), file) == len(texts)
    for delimiter in ",;":
        cells = [cell for row in read_csv(file, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


async def test_a_failed_export_names_the_file_and_leaves_nothing(rig, tmp_path):
    (taken := tmp_path / "out" / "taken.csv").mkdir(parents=True)
    with pytest.raises(UserError, match=r"taken\.csv can't be written"):
        await export(rig.core.trading.journal, Filter(), taken)
    assert list(taken.parent.iterdir()) == [taken]


async def test_a_damaged_journal_shows_its_message(home, make_rig, open_windows):
    (home / "journal.sqlite3").write_bytes(b"not a database" * 100)
    window = open_windows(await make_rig(), "activity").main
    await see(window, "journal.sqlite3 can't be used")
    assert "Nothing has been proposed" not in text_of(window)


async def test_the_trays_own_cancellation_and_an_alert_are_named_plainly(rig, open_windows):
    trader = Trader(rig, await rig.connect())
    order_id = (await trader.do("orders place", **RESTING_BUY))["order_id"]
    await trader.call("alerts create", **PRICE_ALERT)
    window = open_windows(rig, "activity").main
    page, commands = window.pages["activity"], Commands(rig.core, show_window=None)

    commands.cancel_order(rig.account, order_id)

    await eventually(lambda: len(page.model.lines) == 3)
    page.table.selectRow(0)
    await see(window, "Kite Desktop's tray menu")
    assert "self-reported" not in text_of(window)
    assert all(part in page.model.lines[1].headline for part in ("INFY", "1,400"))
    await commands.close()
