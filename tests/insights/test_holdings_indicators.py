import asyncio
from datetime import timedelta

from kite_desktop.broker.rate_limiter import Lane, RateLimiter
from kite_desktop.candles.store import Screening
from tests.support.assistant import value_of
from tests.support.insights import break_down, idle, trade
from tests.support.waiting import eventually

CANDLES = "/instruments/historical"
SHORT = {"mode": "indicators", "periods": [20, 50]}


def rows_of(answer):
    return {row[0]: dict(zip(answer["columns"], row, strict=True)) for row in answer["rows"]}


def token_of(rig, id):
    return rig.account.catalog.index.find(*id.split(":")).instrument_token


async def test_every_holding_has_the_figures_that_it_has_when_named(rig, assistant):
    trade(rig, "NSE:WIPRO", "BUY", 3)
    held = await assistant.call("insights", mode="holdings")

    answer = await assistant.call("insights", mode="indicators")

    rows = rows_of(answer)
    assert "NSE:WIPRO" in rows
    assert answer["holdings"] == answer["measured"] == len(rows) == held["shares"]["count"]
    named = await assistant.call("insights", mode="indicators", instruments=list(rows))
    for one in named["instruments"]:
        same = {name: one[name] for name in ("id", "close", "below_sma", "rsi", "atr")}
        assert rows[one["id"]] == same | {f"sma_{n}": mean for n, mean in one["sma"].items()}
    standings = [it["close"] / it["sma_200"] for it in rows.values()]
    assert standings == sorted(standings)
    assert answer["count_below_sma"]["200"] == sum(it < 1 for it in standings)
    assert (answer["candle"], answer["pending"], answer["missing"]) == ("2027-01-04", 0, {})
    assert len(rig.wire.sent("GET", CANDLES)) == len(rows)


async def test_a_first_run_answers_in_time_and_carries_on(rig, assistant):
    rig.account.kite.rate_limiter = RateLimiter(rig.clock, {Lane.CANDLES: [(10, 600)]})
    told = []

    async def hear(_progress, _total, message):
        told.append(message)

    call = asyncio.ensure_future(
        assistant.client.call_tool("insights", SHORT, progress_callback=hear)
    )
    await eventually(lambda: told and told[-1].startswith("10 of "))
    rig.clock.advance(45)
    partial = value_of(await call)
    rig.clock.advance(600)
    await eventually(lambda: len(rig.wire.sent("GET", CANDLES)) == partial["holdings"])
    whole = await assistant.call("insights", **SHORT)

    assert (len(partial["rows"]), partial["pending"]) == (10, partial["holdings"] - 10)
    assert "same call again" in partial["note"]
    assert (len(whole["rows"]), whole["pending"]) == (whole["holdings"], 0)
    assert len(rig.wire.sent("GET", CANDLES)) == whole["holdings"]


async def test_a_holding_that_fails_is_named(rig, assistant):
    break_down(rig, f"{CANDLES}/{token_of(rig, 'NSE:TCS')}/")

    answer = await assistant.call("insights", **SHORT)

    assert "Out of order" in answer["missing"]["NSE:TCS"]
    assert answer["measured"] == answer["holdings"] - 1


async def test_the_free_plan_is_named_without_asking_for_every_holding(make_rig):
    rig = await make_rig(free_plan=True, rate_limits=True, holdings=20)

    answer = await (await rig.connect()).call("insights", **SHORT)

    assert ["paid Connect plan" in it for it in answer["missing"].values()] == [True]
    assert len(rig.wire.sent("GET", CANDLES)) < 10


async def test_holdings_stay_hidden_from_a_client_that_may_not_read_them(rig):
    assistant = await rig.connect("--exclude", "portfolio")
    assert "portfolio is excluded" in await assistant.error("insights", mode="indicators")
    assert "intraday" in await assistant.error("insights", mode="indicators", interval="minute")


async def test_the_next_days_login_fetches_only_what_is_new(rig):
    async with rig.visit() as assistant:
        count = (await assistant.call("insights", **SHORT))["holdings"]
    rig.clock.advance(14 * 3600)
    rig.wire.forget()

    await rig.restart()
    await eventually(lambda: len(rig.wire.sent("GET", CANDLES)) == count)
    answer = await (await rig.connect()).call("insights", **SHORT)

    assert (answer["candle"], answer["measured"]) == ("2027-01-05", count)
    asked = [it.query["from"][:10] for it in rig.wire.sent("GET", CANDLES)]
    assert asked == ["2026-12-29"] * count


async def test_a_login_fetches_nothing_for_those_who_have_not_asked_lately(rig):
    await rig.restart()
    assert not list(rig.home.glob("candles*"))

    long_ago = rig.clock.today() - timedelta(days=31)
    await rig.account.candles.store.note_screening("default", Screening(long_ago, 400, long_ago))
    await rig.restart()
    await (await rig.connect()).call("portfolio", mode="profile")
    await idle()

    assert not rig.wire.sent("GET", CANDLES)
