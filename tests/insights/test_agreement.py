"""Every report, view and menu gives the same value and P&L for the same account."""

import contextlib
import random

import pytest

from kite_desktop.finance.rupees import signed_rupees
from kite_desktop.practice.protocol import Refusal
from tests.support.insights import answer_with, ask, from_kite, trade
from tests.support.views import APPS, drawn, tray_figures

SHARES = ("INFY", "TCS", "SBIN", "ITC", "RELIANCE")
HOLDING_FIELDS = ("average_price", "last_price", "close_price", "quantity", "isin", "mtf")
POSITION_FIELDS = ("last_price", "close_price", "buy_value", "day_sell_value", "multiplier")


def open_an_account(rig, chance):
    rig.kite.call(lambda kite: kite.clear_holdings())
    rig.kite.call(lambda kite: kite.set_cash(10**8))
    for symbol in chance.sample(SHARES, 4):
        kinds = {kind: chance.choice([0, 0, 7, 30]) for kind in ("t1", "pledged", "mtf")}
        held = (f"NSE:{symbol}", chance.randrange(1, 90), chance.uniform(100, 3000))
        rig.kite.call(lambda kite, h=held, k=kinds: kite.set_holding(*h, mtf_price=321.45, **k))
    future = rig.kite.call(lambda kite: kite.contracts("CRUDEOIL", "FUT"))[0]
    rig.kite.call(lambda kite: kite.set_position(future, "NRML", -2, 5300, overnight=True))


def spend_a_day(rig, chance):
    for _ in range(14):
        symbol, product = chance.choice(SHARES), chance.choice(["CNC", "CNC", "MIS", "MTF"])
        exchange = "NSE" if product == "MTF" else chance.choice(["NSE", "BSE"])
        side, quantity = chance.choice(["BUY", "SELL"]), chance.randrange(1, 40)
        with contextlib.suppress(Refusal):
            trade(rig, f"{exchange}:{symbol}", side, quantity, product)
        moved = round(rig.kite.call(lambda kite, s=symbol: kite.price(f"NSE:{s}")))
        moved += chance.randint(-4, 4)
        rig.kite.call(lambda kite, s=symbol, to=moved: kite.pin_price(f"NSE:{s}", to))


async def lose_some_fields(rig, chance):
    def damaged(rows, fields):
        return [it | {chance.choice(fields): None} if chance.random() < 0.3 else it for it in rows]

    holdings = await from_kite(rig, "/portfolio/holdings")
    positions = await from_kite(rig, "/portfolio/positions")
    answer_with(rig, "/portfolio/holdings", damaged(holdings, HOLDING_FIELDS))
    answer_with(rig, "/portfolio/positions", {"net": damaged(positions["net"], POSITION_FIELDS)})


async def check_agreement(rig, assistant):
    brief, allocation, coverage = [
        await ask(assistant, mode, top=100) for mode in ("brief", "allocation", "stop_coverage")
    ]
    holdings, positions = [await drawn(assistant, view) for view in ("holdings", "positions")]

    sums = brief["holdings"]
    assert {name: holdings["totals"][name] for name in sums} == sums
    assert all(allocation["shares"][it] == sums[it] for it in ("count", "value", "invested", "pnl"))
    assert coverage["holdings_value"] == sums["value"]
    for column in ("value", "invested", "pnl", "day_pnl"):
        shown = sum(row[column] or 0 for row in holdings["data"])
        assert shown == pytest.approx(sums[column] or 0, abs=0.001)
    assert holdings["account_day_pnl"]["total"] == brief["day_pnl"]
    if brief["day_pnl"] is not None:
        assert (await tray_figures(rig)).day_pnl.startswith(signed_rupees(brief["day_pnl"]))
    assert positions["totals"]["open_count"] == brief["positions"]["open_count"]
    by_slot = {(row["id"], row["product"]): row["pnl"] for row in positions["data"]}
    assert all(by_slot[it["id"], it["product"]] == it["pnl"] for it in brief["open_positions"])
    return brief, holdings, positions


@pytest.mark.parametrize("seed", range(4))
async def test_they_agree_with_each_other_and_with_the_fills(rig, seed):
    chance, assistant = random.Random(seed), await rig.connect(**APPS)
    open_an_account(rig, chance)
    opening = await from_kite(rig, "/portfolio/holdings/summary")
    at_the_close = opening["current_value"] - opening["today_pnl"]
    for _ in range(3):
        spend_a_day(rig, chance)
        brief, holdings, positions = await check_agreement(rig, assistant)

        fills = [it for it in await from_kite(rig, "/trades") if it["product"] != "MIS"]
        paid = sum(
            it["quantity"] * it["average_price"] * (1 if it["transaction_type"] == "BUY" else -1)
            for it in fills
        )
        net = (await from_kite(rig, "/portfolio/positions"))["net"]
        traded = [it for it in net if it["product"] in ("MIS", "NRML")]
        owned = brief["holdings"]["value"] - paid
        assert brief["day_pnl"] == pytest.approx(
            owned - at_the_close + sum(it["m2m"] for it in traded), abs=0.1
        )
        assert brief["total_pnl"] == pytest.approx(
            owned - opening["invested_amount"] + sum(it["pnl"] for it in traded), abs=0.1
        )
        kept = (await from_kite(rig, "/portfolio/holdings/summary"))["today_pnl"]
        assert positions["totals"]["day_pnl"] + kept == pytest.approx(brief["day_pnl"], abs=0.1)
        assert not any((brief["missing"], brief["left_out_of_totals"], holdings["missing"]))

        for _ in range(3):
            await lose_some_fields(rig, chance)
            await check_agreement(rig, assistant)
            rig.wire.heal()
