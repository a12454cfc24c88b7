import asyncio
import random
from datetime import date, datetime, time, timedelta

import pytest

from kite_desktop.base.clock import IST
from kite_desktop.broker.candles import END_OF_DAY, fetch_candles
from kite_desktop.candles.series import Series
from kite_desktop.candles.store import CandleStore
from tests.support.insights import answer_with

INFY = 408065
CANDLES = "/instruments/historical"
YEAR = {"id": "NSE:INFY", "interval": "day", "from_date": "2026-01-01", "to_date": "2027-01-04"}


def days_asked(rig):
    spans = [(it.query["from"][:10], it.query["to"][:10]) for it in rig.wire.sent("GET", CANDLES)]
    rig.wire.forget()
    return spans


async def historical(assistant, **changes):
    return (await assistant.call("market", mode="historical", **YEAR | changes))["data"]


async def test_past_days_are_fetched_once_even_across_a_restart(rig):
    async with rig.visit() as assistant:
        fetched = await historical(assistant)
    await rig.restart()
    assistant = await rig.connect()

    assert await historical(assistant) == fetched
    assert await historical(assistant, from_date="2026-12-31") == fetched[-3:]
    assert days_asked(rig) == [("2026-01-01", "2027-01-04")]


async def test_todays_candle_is_always_asked_for_and_never_kept(rig, assistant):
    await assistant.call("insights", mode="indicators", instruments=["INFY"])
    rig.wire.forget()

    for price in (1510, 1520):
        rig.kite.call(lambda kite, price=price: kite.pin_price("NSE:INFY", price))
        assert (await historical(assistant, to_date="2027-01-05"))[-1]["close"] == price

    assert days_asked(rig) == [("2026-12-29", "2027-01-05")] * 2
    assert (await rig.account.candles.store.series(INFY)).last == date(2027, 1, 4)


async def test_a_restated_history_is_fetched_afresh(rig, assistant):
    before = await historical(assistant)
    halved = [[it["date"], *[it["close"] / 2] * 4, it["volume"] * 2] for it in before]
    answer_with(rig, CANDLES, {"candles": halved})
    rig.clock.advance(14 * 3600)  # past midnight, on the same login
    rig.wire.forget()

    after = await historical(assistant)

    assert [it["close"] for it in after] == [it["close"] / 2 for it in before]
    assert days_asked(rig) == [("2026-12-29", "2027-01-04"), ("2026-01-01", "2027-01-04")]


@pytest.mark.parametrize("seed", range(3))
async def test_any_run_of_ranges_gives_what_kite_would(rig, seed):
    chance, account = random.Random(seed), rig.account
    for _ in range(30):
        rig.clock.advance(chance.choice([0, 0, 3600]))  # the day ends in most runs
        first = rig.clock.today() - timedelta(chance.choice([0, 1, 3, 9, 40, 90]))
        last = first + timedelta(chance.choice([0, 2, 8, 45, 100]))
        span = datetime.combine(first, time(), IST), datetime.combine(last, END_OF_DAY, IST)

        ours = await account.candles.between(INFY, first, last)

        kites = await fetch_candles(account.kite, INFY, "day", *span)
        assert [it[:2] + it[4:5] for it in ours] == [it[:2] + it[4:5] for it in kites]


async def test_a_damaged_store_is_started_afresh(rig):
    await rig.stop()
    (rig.home / "candles-local.sqlite3").write_bytes(b"not a database" * 100)
    await rig.start()
    assistant = await rig.connect()

    assert await historical(assistant) == await historical(assistant)
    assert len(days_asked(rig)) == 1


async def test_a_full_store_drops_what_has_gone_unused_for_longest(tmp_path):
    store, chance = CandleStore(tmp_path / "candles.sqlite3", most_bytes=200_000), random.Random(1)
    for token in range(40):
        day = date(2027, 1, 1) + timedelta(token)
        await store.keep(token, Series(day, day, day, [[chance.random()] for _ in range(1000)]))

    is_kept = [bool(it) for it in await asyncio.gather(*map(store.series, range(40)))]
    await store.close()

    assert is_kept == sorted(is_kept)
    assert 10 < sum(is_kept) < 25
    assert (tmp_path / "candles.sqlite3").stat().st_size < 230_000
