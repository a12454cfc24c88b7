"""What the views say of an account, against the reports and against Kite's own totals."""

import pytest

from tests.support.insights import answer_with_samples, ask, nifty, trade
from tests.support.views import APPS, drawn, populate

DAY = 24 * 3600


@pytest.fixture
async def assistant(rig):
    return await rig.connect(**APPS)


async def matching(assistant, view, text):
    rows = (await drawn(assistant, view, filter=text, sort="symbol"))["data"]
    return [row.get("label", row["symbol"]) for row in rows]


async def test_a_holding_that_was_sold_is_no_open_position(rig, assistant):
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1550))
    trade(rig, "NSE:INFY", "SELL", 100, order_type="LIMIT", price=1550)
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1570))

    page, brief = await drawn(assistant, "positions"), await ask(assistant, "brief")

    assert page["totals"]["day_pnl"] == brief["delivery_trades"]["day_pnl"] == 5_650
    assert (page["totals"]["open_count"], page["data"][0]["remarks"]) == (0, "CNC · Sold")


async def test_a_chain_marks_positions_and_peaks_alike_on_every_page(rig, assistant):
    rig.kite.call(populate)
    expiry = {"expiry": "2027-01-12"}

    whole = await drawn(assistant, "option_chain", limit=500, **expiry)
    first = await drawn(assistant, "option_chain", from_=0, limit=3, **expiry)
    report = await ask(assistant, "options", underlying="NIFTY", **expiry)

    sides = [(row["strike"], side, row[side]) for row in whole["data"] for side in ("call", "put")]
    held = [(strike, side, it["held"]) for strike, side, it in sides if "held" in it]
    assert held == [(25_800, "put", 130), (26_200, "call", -130)]
    for side, peak in first["peaks"].items():
        assert (peak["oi"], peak["strike"]) == max(
            (row[side]["oi"], row["strike"]) for row in whole["data"]
        )
    assert whole["at_the_money"] == first["at_the_money"] == report["at_the_money"]


async def test_a_chain_shows_no_positions_to_a_client_kept_from_them(rig):
    rig.kite.call(populate)
    assistant = await rig.connect("--exclude", "portfolio", **APPS)

    assert (await drawn(assistant, "option_chain"))["held_count"] == 0
    assert not rig.wire.sent(prefix="/portfolio")


async def test_a_gtt_with_no_price_is_named(make_rig):
    rig = await make_rig(free_plan=True)
    rig.kite.call(populate)

    totals = (await drawn(await rig.connect(**APPS), "gtt"))["totals"]

    assert (totals["nearest_percent"], totals["unpriced"]) == (2, ["ASIANPAINT"])


async def test_a_filter_matches_the_words_that_a_row_shows(rig, assistant):
    rig.kite.call(populate)
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 5, 3000, pledged=10))

    for view, text, expected in [
        ("holdings", "pledged", ["ITC", "TCS"]),
        ("holdings", "bought today", ["INFY"]),
        ("positions", "short call", ["NIFTY 12 Jan 26,200 call"]),
        ("positions", "25,800", ["NIFTY 12 Jan 25,800 put"]),
        ("positions", "closed", ["SBIN"]),
        ("positions", "open mis", ["AXISBANK"]),
        ("orders", "open", ["INFY", "RELIANCE", "TCS"]),
        ("orders", "insufficient", ["LT"]),
        ("gtt", "two-leg", ["INFY"]),
        ("gtt", "order sent", ["ITC"]),
    ]:
        assert await matching(assistant, view, text) == expected, text


@pytest.mark.parametrize("source", ["practice", "Zerodha's sample"])
async def test_the_lines_of_funds_add_up(request, rig, assistant, source):
    rig.kite.call(populate)
    if source != "practice":
        answer_with_samples(rig, request.getfixturevalue("zerodha_data"))

    equity = (await drawn(assistant, "funds"))["data"][0]

    used = equity["utilised"]["debits"]
    assert equity["uses"]["Open orders, booked P&L and other"]
    assert sum(equity["uses"].values()) == pytest.approx(used, abs=0.01)
    assert sum(equity["sources"].values()) == pytest.approx(used + equity["net"], abs=0.01)


@pytest.mark.parametrize(
    ("days_on", "today", "session"),
    [(0, "2027-01-05", "2027-01-05"), (4, "2027-01-09", "2027-01-08")],
)
async def test_one_day_is_the_last_session_from_the_previous_close(
    make_rig, clock, days_on, today, session
):
    clock.advance(days_on * DAY)
    assistant = await (await make_rig()).connect(**APPS)
    span = {"id": "NSE:INFY", "interval": "5minute", "from_date": today, "to_date": today}

    chart = await drawn(assistant, "historical", **span)

    daily = span | {"interval": "day", "from_date": "2027-01-01"}
    *_, before, last = (await assistant.call("market", mode="historical", **daily))["data"]
    assert {row["date"][:10] for row in chart["data"]} == {session}
    change = 100 * (last["close"] / before["close"] - 1)
    assert chart["totals"]["change_percent"] == pytest.approx(change, abs=0.005)


async def test_contracts_are_named_in_words_wherever_they_are_listed(rig, assistant):
    rig.kite.call(populate)
    put = nifty(rig, 25800, "PE", 1)
    trade(rig, put, "BUY", 65, "NRML", order_type="LIMIT", price=5)

    for view, arguments in {
        "positions": {},
        "orders": {},
        "risk": {"underlying": "NIFTY"},
        "quote": {"instruments": [put]},
        "search": {"query": put},
    }.items():
        rows = (await drawn(assistant, view, **arguments))["data"]
        assert {row["label"] for row in rows if row["id"] == put} == {"NIFTY 12 Jan 25,800 put"}
