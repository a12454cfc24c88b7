import contextlib
import sqlite3
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from kite_desktop.history.fills import FillRecord, Owner
from tests.support.assistant import RESTING_BUY
from tests.support.insights import answer_with, ask, break_down, from_kite, idle, trade
from tests.support.waiting import eventually

HOUR = 3600
TUESDAY = {"from_date": "2027-01-05", "to_date": "2027-01-05"}


def readings(rig):
    return len(rig.wire.sent("GET", "/trades"))


async def recorded(rig):
    """Tuesday as the record has it, without asking Kite again."""
    fault = break_down(rig, "/trades")
    async with rig.visit() as assistant:
        answer = await ask(assistant, "trades", **TUESDAY)
    fault.times = 0
    (level,) = (level for level, days in answer["coverage"].items() if days)
    return level, answer["fill_count"]


async def until_recorded(rig, expected):
    async def is_recorded():
        return await recorded(rig) == expected

    await eventually(lambda: any(it.status == 200 for it in rig.wire.sent("GET", "/trades")))
    await eventually(is_recorded)
    rig.wire.forget()


async def log_in_again(rig):
    await rig.account.session.adopt(rig.account.venue.keys, rig.kite.issue_token())


async def test_last_months_trades_come_with_the_days_that_the_record_covers(rig, assistant):
    trade(rig, "NSE:INFY", "BUY", 10)
    trade(rig, "NSE:INFY", "BUY", 5)
    fills = (await assistant.call("orders", mode="all_trades"))["data"]
    await rig.restart()
    rig.clock.advance(timedelta(days=29).total_seconds())
    await log_in_again(rig)

    answer = await ask(await rig.connect(), "trades", from_date="2027-01-01", to_date="2027-01-31")

    assert answer["coverage"]["partial"] == ["2027-01-05"]
    assert answer["coverage"]["none"] == ["2027-01-06 to 2027-01-31", "2027-01-01 to 2027-01-04"]
    assert "Console" in answer["missing"]["days"]
    assert [(it["id"], it["quantity"]) for it in answer["by_instrument"]] == [("NSE:INFY", 15)]
    assert answer["bought_value"] == pytest.approx(
        sum(it["quantity"] * it["average_price"] for it in fills)
    )


async def test_days_before_the_record_are_unknown_rather_than_empty(assistant):
    answer = await ask(assistant, "trades", from_date="2026-12-01", to_date="2026-12-31")

    assert answer["coverage"]["none"] == ["2026-12-01 to 2026-12-31"]
    assert (answer["fill_count"], answer["bought_value"]) == (None, None)
    assert "31 of 31 days" in answer["missing"]["days"]


async def test_each_fill_counts_once_with_its_multiplier_and_totals_cover_the_cut(rig, assistant):
    crude = rig.kite.call(lambda kite: kite.contracts("CRUDEOIL", "FUT"))[0]
    for _ in range(20):
        trade(rig, "NSE:ITC", "BUY", 1)
    trade(rig, crude, "SELL", 1, "NRML")

    await ask(assistant, "trades")
    answer = await ask(assistant, "trades")

    assert (answer["fill_count"], answer["cut"]) == (21, {"latest_fills": "15 of 21 shown"})
    assert answer["sold_value"] == 100 * answer["latest_fills"][0]["price"]


async def test_it_reads_once_after_each_close_and_never_between(rig):
    trade(rig, "NSE:INFY", "BUY", 1)
    rig.clock.advance(5 * HOUR)
    await idle()
    assert not rig.wire.requests

    rig.clock.advance(HOUR)
    await until_recorded(rig, ("full_for_nse_and_bse", 1))

    trade(rig, rig.kite.call(lambda kite: kite.contracts("CRUDEOIL", "FUT"))[0], "BUY", 1, "NRML")
    rig.clock.advance(7 * HOUR)
    await idle()
    assert not rig.wire.requests

    rig.clock.advance(27 * 60)
    await until_recorded(rig, ("full", 2))


async def test_our_own_fills_are_kept_by_a_computer_that_is_off_at_the_close(rig, assistant):
    rig.person.always = "approve"
    await assistant.call("orders", mode="place", **RESTING_BUY | {"price": 1510})
    await eventually(lambda: rig.person.notices)
    await idle()

    rig.clock.advance(5)

    await until_recorded(rig, ("partial", 1))


async def test_starting_in_the_evening_records_the_day(rig):
    trade(rig, "NSE:INFY", "BUY", 1)
    await rig.stop()
    rig.clock.advance(9 * HOUR)

    await rig.start()

    await until_recorded(rig, ("full_for_nse_and_bse", 1))


async def test_waking_before_the_network_does_tries_again(rig):
    trade(rig, "NSE:INFY", "BUY", 1)
    break_down(rig, "/trades").times = 1

    rig.clock.shift_wall_clock(9 * HOUR)
    await eventually(lambda: readings(rig) == 1)
    await eventually(lambda: rig.clock.advance(1) or readings(rig) == 2)

    await until_recorded(rig, ("full_for_nse_and_bse", 1))


@pytest.mark.parametrize(("is_cleared", "expected"), [(False, ("full", 1)), (True, ("none", None))])
async def test_waking_after_midnight_claims_only_what_kite_still_has(rig, is_cleared, expected):
    trade(rig, "NSE:INFY", "BUY", 1)
    if not is_cleared:
        book = {"status": "success", "data": await from_kite(rig, "/trades")}
        rig.wire.forget()
        rig.wire.reply("GET", "/trades", body=book)

    rig.clock.shift_wall_clock(15 * HOUR)

    await until_recorded(rig, expected)


async def test_nothing_is_read_without_a_login(rig, assistant):
    await assistant.call("session", mode="logout")

    rig.clock.advance(6 * HOUR)
    await idle()

    assert not readings(rig)


async def test_another_kite_user_has_a_record_of_their_own(rig, assistant):
    trade(rig, "NSE:INFY", "BUY", 1)
    assert (await ask(assistant, "trades"))["fill_count"] == 1

    rig.kite.call(lambda kite: kite.set_options(user_id="ZZ9999"))
    answer_with(rig, "/trades", [])
    await rig.restart()

    assert (await ask(await rig.connect(), "trades"))["fill_count"] == 0


async def test_a_damaged_record_is_named_and_kept_and_spares_the_other_tools(rig, assistant):
    file = rig.home / "fills.sqlite3"
    file.write_text("not a database, " * 100)
    trade(rig, "NSE:INFY", "BUY", 1)

    assert (await assistant.call("orders", mode="all_trades"))["data"]
    assert str(file) in await assistant.error("insights", mode="trades")
    assert file.read_text().startswith("not a database")


@pytest.mark.parametrize(
    "dates",
    [
        {"from_date": "2027-01-05", "to_date": "2027-01-04"},
        {"from_date": "2027-02-01"},
        {"from_date": "0001-01-01"},
        {"to_date": "0001-01-01"},
    ],
)
async def test_an_impossible_range_is_refused(rig, assistant, dates):
    assert (await assistant.error("insights", mode="trades", **dates)).startswith("Invalid argu")
    assert not rig.wire.requests


async def test_a_fill_that_cannot_be_read_spoils_only_itself_and_the_days_claim(rig):
    trade(rig, "NSE:INFY", "BUY", 1)
    (fill,) = await from_kite(rig, "/trades")
    answer_with(rig, "/trades", [fill, fill | {"trade_id": "2", "quantity": None}])
    rig.clock.advance(6 * HOUR)

    answer = await ask(await rig.connect(), "trades", **TUESDAY)

    assert (answer["fill_count"], answer["coverage"]["partial"]) == (1, ["2027-01-05"])


async def test_format_1s_floats_become_the_amounts_that_they_were_made_from(tmp_path):
    prices = [700.6, 0.05, 83.1225, 123456.78, None]
    dump = Path(__file__).parents[1] / "stored" / "format_1" / "fills.sql"
    with contextlib.closing(sqlite3.connect(tmp_path / "fills.sqlite3")) as old, old:
        old.executescript(dump.read_text(encoding="utf-8"))
        old.executemany(
            "INSERT INTO fills VALUES ('p', 'U', '2027-01-04', NULL, 'NSE:X', '1', ?, 'BUY', 'CNC',"
            " 3, ?, 1)",
            enumerate(prices),
        )

    record = FillRecord(tmp_path)
    extract = await record.extract(Owner("p", "U"), date.min, date.max, 10)
    await record.close()

    assert [it.price for it in reversed(extract.latest)] == [
        price and Decimal(str(price)) for price in prices
    ]


async def test_all_of_history_starts_with_a_day_that_was_recorded_only_in_part(rig, assistant):
    trade(rig, "NSE:SBIN", "BUY", 10, "MIS")
    rig.kite.call(lambda kite: kite.pin_price("NSE:SBIN", 810))
    trade(rig, "NSE:SBIN", "SELL", 10, "MIS")
    await assistant.call("orders", mode="all_trades")
    await rig.restart()
    rig.clock.advance(24 * HOUR)
    await log_in_again(rig)

    pnl = await assistant.call("history", mode="pnl")

    assert (pnl["from_date"], pnl["gross"]) == ("2027-01-05", 100)
    assert pnl["coverage"]["shares"]["gaps"] == ["2027-01-05"]
