"""Activity shows a review as the dialog did, whichever release stored it."""

import contextlib
import json
import sqlite3
from pathlib import Path

from pydantic import TypeAdapter

from kite_desktop.trading.review.review import Review
from kite_desktop.ui.review.step_table import StepTable
from kite_desktop.ui.windows.activity.entry_view import entry_view
from tests.support.trader import Trader, limit, market
from tests.support.windows import declined_entry, text_of

FIRST_JOURNAL = Path(__file__).parents[2] / "stored" / "format_1" / "journal.sql"


async def test_a_review_of_the_first_format_is_shown_whole(clock):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.executescript(FIRST_JOURNAL.read_text(encoding="utf-8"))
        stored = [
            json.loads(it)["shown"] for (it,) in database.execute("SELECT entry FROM documents")
        ]
    assert stored

    for shown in stored:
        entry = declined_entry(clock, 1)
        entry.shown = TypeAdapter(Review).validate_python(shown)
        (view := entry_view(entry, print)).show()
        lines = shown["context"] + [it for section in shown["sections"] for it in section["lines"]]
        for text in (shown["headline"], *(line["text"] for line in lines)):
            assert text in text_of(view)


async def test_a_basket_comes_back_from_the_journal_with_its_table(rig, assistant):
    asked = await Trader(rig, assistant).ask("orders basket", legs=[limit(), market("NSE:TCS", 2)])
    await asked.decline()

    (view := entry_view(await rig.core.trading.journal.get(asked.id), print)).show()

    assert "Buy INFY and TCS" in text_of(view)
    assert "2. Buy 2 TCS at ≈ ₹3,200.00" in view.findChild(StepTable).accessibleDescription()
