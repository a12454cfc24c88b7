"""A journal that release 0.1.0 wrote, with what that release answered about each of its entries."""

import contextlib
import json
import re
import sqlite3
from pathlib import Path

import pytest

from kite_desktop.trading.journal.store import Filter
from tests.support.trader import Trader, limit

SAMPLE = Path(__file__).with_name("journal_1")
ANSWERS = json.loads((SAMPLE / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
async def trader(rig):
    await rig.stop()
    (file := rig.home / "journal.sqlite3").unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(file)) as journal:
        journal.executescript((SAMPLE / "journal.sql").read_text(encoding="utf-8"))
    await rig.start()
    return Trader(rig, await rig.connect())


def comparable(text):
    return json.loads(text) if text.startswith("{") else text


async def test_an_assistant_is_told_the_same_of_every_entry(trader):
    for approval_id, answer in ANSWERS.items():
        assert comparable((await trader.status(approval_id)).content[0].text) == comparable(answer)


async def test_a_person_reads_every_entry_in_their_own_words_and_is_not_told_again(trader):
    lines = await trader.rig.core.trading.journal.lines(Filter(), 50)

    assert {line.id for line in lines} == ANSWERS.keys()
    assert "You can change that under Limits" in lines[0].summary
    assert not [
        it for it in lines if re.search(r"the user|\[|this call", it.summary, re.IGNORECASE)
    ]
    assert not trader.person.notices


async def test_what_it_sent_is_still_recognised_as_a_repeat(trader):
    asked = await trader.ask("orders place", **limit())

    assert asked.approval.is_repeat
    await asked.decline()
