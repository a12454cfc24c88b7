"""Imports and corrections as they were first stored must give the same answers for ever."""

import contextlib
import sqlite3
from pathlib import Path

from tests.support.insights import ask
from tests.support.statements import history

STORED = Path(__file__).parent / "history_1" / "imports.sql"


async def test_every_kind_of_import_and_correction_opens_whole(make_rig, home):
    (home / "history").mkdir()
    with contextlib.closing(sqlite3.connect(home / "history" / "mine.sqlite3")) as database:
        database.executescript(STORED.read_text(encoding="utf-8"))
    rig = await make_rig(logged_in=False)
    await rig.core.profiles.add_without_keys("mine")
    assistant = await rig.connect()

    pnl = await history(assistant, "pnl", from_date="2026-04-01", to_date="2026-06-30")
    lots = await history(assistant, "lots")

    assert (pnl["gross"], pnl["charges"], pnl["dividends"]) == (200.5, 17 + 15.34, 40)
    assert [(it["bought"], it["quantity"], it["cost"]) for it in lots["lots"]] == [
        ("2016-03-01", 10, 200),
        ("2026-07-06", 20, 1005),
        ("2026-09-01", 30, 0),
    ]
    assert (lots["checked"], lots["incomplete"]) == (True, [])
    assert (await ask(assistant, "holdings"))["total"]["value"] == 1800
