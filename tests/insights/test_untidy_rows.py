"""Reports, views and the tray's figures, on rows as Kite really sends them."""

import pytest

from kite_desktop.ui.tray.figures import Absent
from tests.support.insights import answer_with, ask, break_down, by_id, from_kite, trade
from tests.support.views import APPS, drawn, tray_figures

STOP_ORDER = {"order_type": "SL", "trigger_price": 1400, "price": 1395}


@pytest.fixture
async def assistant(rig):
    rig.kite.call(lambda kite: kite.clear_holdings())
    rig.kite.call(lambda kite: kite.set_holding("NSE:INFY", 100, 1000))
    return await rig.connect(**APPS)


def add_gtt(rig, instrument="NSE:INFY", trigger=1400, quantity=100, **order):
    return rig.kite.call(lambda it: it.add_gtt(instrument, [trigger], quantity=quantity, **order))


async def alter(rig, path, **changes):
    """From now on, Kite's last row there has these fields."""
    *others, row = await from_kite(rig, path)
    answer_with(rig, path, [*others, row | changes])


@pytest.mark.parametrize(
    ("status", "state"),
    [("CANCELLED AMO", "cancelled"), ("REJECTED AMO", "rejected"), ("LAPSED", "cancelled")],
)
async def test_an_order_that_has_ended_is_neither_open_nor_cover(rig, assistant, status, state):
    trade(rig, "NSE:INFY", "SELL", 100, **STOP_ORDER)
    await alter(rig, "/orders", status=status)

    brief, totals = await ask(assistant, "brief"), (await drawn(assistant, "orders"))["totals"]

    assert (brief["open_orders"], len(brief["rejections"])) == ([], state == "rejected")
    assert (await ask(assistant, "stop_coverage"))["counts"]["uncovered"] == 1
    assert (totals["open"], totals[state]) == (0, 1)
    assert (await tray_figures(rig)).open_orders.rows == ()


async def test_a_status_never_seen_before_is_open_but_no_cover(rig, assistant):
    trade(rig, "NSE:INFY", "SELL", 100, **STOP_ORDER)
    await alter(rig, "/orders", status="PARKED")

    assert len((await ask(assistant, "brief"))["open_orders"]) == 1
    assert (await ask(assistant, "stop_coverage"))["counts"]["covered"] == 0


async def test_a_stop_covers_its_security_whatever_the_series(rig, assistant):
    add_gtt(rig)
    (gtt,) = await from_kite(rig, "/gtt/triggers")
    condition = gtt["condition"] | {"tradingsymbol": "MINDSPACE-RR"}
    await alter(rig, "/gtt/triggers", condition=condition)
    await alter(rig, "/portfolio/holdings", exchange="BSE", tradingsymbol="MINDSPACE", isin=None)
    break_down(rig, "/quote")

    coverage = await ask(assistant, "stop_coverage")

    assert (list(by_id(coverage["covered"])), coverage["unmatched_stops"]) == (
        ["BSE:MINDSPACE"],
        [],
    )
    assert (await drawn(assistant, "gtt"))["data"][0]["last_price"] == 1500


async def test_a_bond_with_no_cost_lacks_only_its_total_pnl(rig, assistant):
    bond = {"quantity": 13, "average_price": 0, "last_price": 2790, "close_price": 2803.34}
    await alter(rig, "/portfolio/holdings", **bond)

    brief, totals = await ask(assistant, "brief"), (await drawn(assistant, "holdings"))["totals"]

    for sums in (brief["holdings"], totals):
        assert (sums["value"], sums["day_pnl"], sums["pnl"]) == (36_270, -173.42, None)
    assert (brief["day_pnl"], brief["total_pnl"]) == (-173.42, None)
    assert (await tray_figures(rig)).day_pnl == "−₹173.42"


async def test_todays_purchases_are_in_the_value_after_a_rebalance(rig, assistant):
    trade(rig, "NSE:INFY", "SELL", 100)
    trade(rig, "NSE:CIPLA", "BUY", 98)

    page = await drawn(assistant, "holdings")

    assert (await ask(assistant, "brief"))["holdings"]["value"] == 98 * 1520
    assert (await ask(assistant, "stop_coverage"))["value"] == page["totals"]["value"] == 98 * 1520
    assert [(it["symbol"], it["bought_today"]) for it in page["data"]] == [("CIPLA", 98)]


async def test_a_sale_from_holdings_is_no_open_short(rig, assistant):
    await alter(rig, "/portfolio/holdings", quantity=0, used_quantity=100, close_price=1493.5)
    trade(rig, "NSE:INFY", "SELL", 100, order_type="LIMIT", price=1550)
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1550))
    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1570))

    totals = (await drawn(assistant, "positions"))["totals"]

    assert (totals["day_pnl"], totals["pnl"], totals["open_count"]) == (5650, 55_000, 0)
    assert (await ask(assistant, "brief"))["day_pnl"] == 5650


async def test_a_gtt_that_cannot_fill_is_named_and_is_no_cover(rig, assistant):
    trigger_id = add_gtt(rig, price=1490)

    (row,) = (await ask(assistant, "stop_coverage"))["uncovered"]

    assert row["unfillable_stops"] == [
        {"trigger_id": trigger_id, "trigger": 1400, "quantity": 100, "limit": 1490}
    ]


async def test_an_unreadable_gtt_spoils_only_what_it_may_cover(rig, assistant):
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 5, 3000))
    add_gtt(rig)
    await alter(rig, "/gtt/triggers", condition=None)

    coverage = await ask(assistant, "stop_coverage")

    assert [list(by_id(coverage[it])) for it in ("unknown", "uncovered")] == [
        ["NSE:INFY"],
        ["NSE:TCS"],
    ]
    assert coverage["value_without_a_stop"] is None
    assert "INFY" in coverage["missing"]["gtts"]
    assert "INFY" in (await ask(assistant, "brief"))["missing"]["gtts"]
    assert "INFY" in (await drawn(assistant, "gtt"))["missing"]["gtt"]


async def test_an_unreadable_holding_is_named_and_the_rest_stand(rig, assistant):
    rig.kite.call(lambda kite: kite.set_holding("NSE:TCS", 5, 3000))
    await alter(rig, "/portfolio/holdings", quantity="five")

    brief, page = await ask(assistant, "brief"), await drawn(assistant, "holdings")

    assert brief["holdings"]["value"] == page["totals"]["value"] == 150_000
    for report in (brief, page, await ask(assistant, "allocation")):
        assert "TCS" in report["missing"]["holdings"]
    assert (await tray_figures(rig)).day_pnl.endswith("(1 item left out)")


@pytest.mark.parametrize("path", ["/orders", "/gtt/triggers", "/alerts"])
async def test_a_null_list_never_proves_that_there_is_no_stop(rig, assistant, path):
    answer_with(rig, path, None)

    coverage = await ask(assistant, "stop_coverage")

    assert (coverage["uncovered"], coverage["counts"]["unknown"]) == ([], 1)
    assert (coverage["value_without_a_stop"], len(coverage["missing"])) == (None, 1)


@pytest.mark.parametrize("positions", [None, {}, {"net": None, "day": None}])
async def test_null_lists_are_unknown_and_not_none(rig, assistant, positions):
    answer_with(rig, "/portfolio/positions", positions)
    for path in ("/portfolio/holdings", "/orders", "/gtt/triggers", "/alerts", "/mf/holdings"):
        answer_with(rig, path, None)

    brief, allocation = await ask(assistant, "brief"), await ask(assistant, "allocation")
    menu = await tray_figures(rig)

    lists = ("open_positions", "open_orders", "failed_gtts", "fired_alerts", "holdings", "day_pnl")
    assert {brief[name] for name in lists} == {None}
    assert set(brief["missing"]) == {"positions", "holdings", "orders", "gtts", "alerts"}
    assert {allocation[name] for name in ("total_value", "shares", "mutual_funds")} == {None}
    assert (await ask(assistant, "options", underlying="NIFTY"))["positions"] is None
    assert (menu.day_pnl, menu.open_orders) == (Absent.UNAVAILABLE, Absent.UNAVAILABLE)
    for view in ("holdings", "positions", "orders", "gtt"):
        assert "not known" in (await drawn(assistant, view))["missing"][view]


@pytest.mark.parametrize("consent", ["physical", "consent", "", "unread"])
async def test_without_ddpi_a_selling_gtt_needs_the_days_authorisation(rig, assistant, consent):
    rig.kite.call(lambda kite: kite.set_options(demat_consent=consent))
    if consent == "unread":
        break_down(rig, "/user/profile")
    assert (await ask(assistant, "stop_coverage"))["notes"] == []
    add_gtt(rig)

    notes = (await ask(assistant, "stop_coverage"))["notes"]

    assert len(notes) == (consent != "physical")
    assert all("no DDPI" in note and "authorised" in note for note in notes)


async def test_a_funds_false_pnl_is_corrected_and_a_discrepant_one_has_none(rig, assistant):
    fund = {"quantity": 100, "average_price": 10, "last_price": 12, "pnl": 0}
    sound = fund | {"fund": "Sound", "tradingsymbol": "INF1"}
    discrepant = fund | {"fund": "Moved in", "tradingsymbol": "INF2", "discrepancy": True}
    answer_with(rig, "/mf/holdings", [sound, discrepant])

    reply = await assistant.raw("mutual_funds", mode="holdings")
    allocation = await ask(assistant, "allocation")

    assert reply.structured_content["data"] == [sound, discrepant]
    assert "Sound +₹200.00; Moved in unknown" in reply.content[1].text
    funds = {it["fund"]: (it["value"], it["pnl"]) for it in allocation["largest"] if "fund" in it}
    assert funds == {"Sound": (1200, 200), "Moved in": (1200, None)}
    assert [allocation["mutual_funds"][it] for it in ("value", "pnl")] == [2400, 200]
    assert "Moved in" in allocation["missing"]["fund_costs"]


async def test_the_chains_view_and_report_agree_on_the_money(rig, assistant):
    rig.kite.call(lambda kite: kite.pin_price("NSE:NIFTY 50", 26_015))
    asked = {"underlying": "NIFTY", "expiry": "2027-01-12"}

    report = await ask(assistant, "options", **asked)
    page = await drawn(assistant, "option_chain", **asked)

    assert report["at_the_money"] == page["at_the_money"] == 26_000
    assert {name: report[name] for name in page["totals"]} == page["totals"]
