"""Nothing is sent without a record, and a journal that can't be used is left as it is."""

import contextlib
import sqlite3

import pytest

from kite_desktop.trading.journal.store import Filter
from tests.support.assistant import value_of
from tests.support.trader import code_of, limit
from tests.support.waiting import eventually


def damaged(file):
    file.write_bytes(b"not a database " * 100)


def newer(file):
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")


@contextlib.contextmanager
def full_disk(trader):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trader.rig.core.trading.journal._database, "_transact", fail)
        yield


@pytest.mark.parametrize(
    ("spoil", "cause"), [(damaged, "not a database"), (newer, "a newer Kite Desktop wrote it")]
)
async def test_an_unusable_journal_blocks_trading_until_it_is_moved(
    home, make_trader, spoil, cause
):
    spoil(file := home / "journal.sqlite3")
    before = file.read_bytes()
    trader = await make_trader()

    error = await trader.refusal("orders place", **limit())

    assert code_of(error) == "storage_failed"
    assert cause in error
    assert str(file) in error
    assert file.read_bytes() == before
    assert (await trader.call("portfolio holdings"))["data"]
    file.rename(home / "aside")
    assert await trader.do("orders place", **limit())


async def test_a_disk_that_fills_before_the_click_sends_nothing(trader):
    asked = await trader.ask("orders place", **limit())

    with full_disk(trader):
        error = await asked.approve_in_vain()

    assert (code_of(error), "disk is full" in error) == ("storage_failed", True)
    assert not trader.wire.writes
    assert trader.rig.account.policy_store.used_today == 0


async def test_a_disk_that_fills_during_the_sending_does_not_hide_the_order(trader):
    slow = trader.wire.hang("POST", "/orders")
    asked = await trader.ask("orders place", **limit())
    asked.question.approve()
    await eventually(lambda: slow.hits)

    with full_disk(trader):
        slow.release()
        placed = value_of(await asked.call)
        assert value_of(await trader.status(asked.id))["order_id"] == placed["order_id"]


async def test_every_proposal_is_listed_with_what_was_shown_and_what_became_of_it(trader):
    journal = trader.rig.core.trading.journal
    placed = await trader.ask("orders place", **limit())
    await placed.approve()
    await (await trader.ask("orders place", **limit(quantity=2))).decline()
    await trader.rig.account.policy_store.pause()
    await trader.refusal("orders place", **limit(quantity=3))

    lines = await journal.lines(Filter(), 10)

    assert [(line.client, line.headline, line.status) for line in lines] == [
        ("Test Assistant", "Buy 3 INFY", "blocked"),
        ("Test Assistant", "Buy 2 INFY", "declined"),
        ("Test Assistant", "Buy 10 INFY", "accepted"),
    ]
    assert (await journal.get(placed.id)).shown == placed.review
    assert await journal.lines(Filter("buy 2"), 10) == [lines[1]]
    assert await journal.lines(Filter(statuses=("blocked",)), 10) == [lines[0]]
    assert await journal.lines(Filter(), 1, before=lines[0].number) == [lines[1]]
