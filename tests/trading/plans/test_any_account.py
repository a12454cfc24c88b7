"""What `exit` and `protect` leave, on accounts made at random."""

import contextlib
import random

import pytest

from kite_desktop.practice.protocol import Refusal
from tests.safety.scale import scaled
from tests.support.trader import market
from tests.trading.plans.scenes import hold, positions, sellable, stopped

SHARES = ["NSE:INFY", "NSE:TCS", "NSE:ITC", "NSE:SBIN", "NSE:RELIANCE", "NSE:HDFCBANK"]


def away(trader, instrument, percent):
    return round(trader.kite.price(instrument) * (1 + percent / 100))


def open_positions(trader, chance):
    options = [trader.option(kind, at) for kind in ("CE", "PE") for at in (25900, 26000, 26100)]
    for instrument in chance.sample([*options, trader.future("NIFTY"), *SHARES], 7):
        is_share, side = instrument in SHARES, chance.choice([1, -1])
        product = "MIS" if is_share else chance.choice(["NRML", "NRML", "MIS"])
        lots, lot = chance.randint(1, 4), 10 if is_share else 65
        hold(trader, instrument, side * lots * lot, product)
        for kind in chance.choices(["stop", "target", "entry", "gtt", "cover"], k=lots):
            size = chance.randint(1, lots) * lot
            worse, better = (away(trader, instrument, it * side) for it in (-3, 3))
            rests = market(instrument, -side * size, product, order_type="LIMIT", price=better)
            adds = market(instrument, side * size, product)
            orders = {
                "target": rests,
                "stop": rests | {"order_type": "SL", "trigger_price": worse, "price": worse},
                "entry": adds | {"order_type": "LIMIT", "price": worse},
                "cover": adds | {"variety": "co", "trigger_price": worse},
            }
            with contextlib.suppress(Refusal):  # such as a GTT for MIS
                if kind == "gtt":
                    terms = {
                        name: rests[name] for name in ("quantity", "product", "transaction_type")
                    }
                    trader.kite.add_gtt(instrument, sorted([worse, better]), **terms)
                else:
                    trader.kite.place_order(**orders[kind])


@pytest.mark.parametrize("seed", range(scaled(4, 60)))
async def test_exit_ends_flat_with_no_stop_left(trader, seed):
    chance = random.Random(seed)
    trader.kite.set_cash(10**9)
    open_positions(trader, chance)
    await trader.rig.set_policy(max_order_value=0)

    result = await (await trader.ask("plan exit", all=True)).approve(typed="")

    assert result["status"] == "sent", "\n".join(result["steps"])
    assert (positions(trader), trader.live_orders(), stopped(trader)) == ({}, [], {})


@pytest.mark.parametrize("seed", range(scaled(4, 60)))
async def test_protect_covers_each_holding_exactly_once_and_then_has_nothing_to_do(trader, seed):
    chance = random.Random(seed)
    trader.kite.clear_holdings()
    for share in SHARES:
        odd = {name: chance.choice([0, 0, 7]) for name in ("t1", "pledged", "mtf")}
        trader.kite.set_holding(share, chance.randint(10, 60), 100, **odd)
        if traded := chance.choice([0, 0, 5, -5]):
            trader.kite.place_order(**market(share, traded, "CNC"))
        for _ in range(chance.randint(0, 3)):
            percents = [-chance.randint(2, 15), *[20] * chance.randint(0, 1)]
            triggers = [away(trader, share, it) for it in percents]
            trader.kite.add_gtt(share, triggers, quantity=chance.randint(1, 70))
    before = {it["id"]: it["condition"]["trigger_values"][0] for it in trader.kite.gtts()}
    request = {"stop_percent": 8} | chance.choice([{}, {"target_percent": 25}])

    result = await trader.do("plan protect", **request)

    assert result["status"] == "sent", result
    assert stopped(trader) == sellable(trader)
    for gtt in trader.kite.gtts():
        trigger, last = gtt["condition"]["trigger_values"][0], gtt["condition"]["last_price"]
        assert trigger >= max(before.get(gtt["id"], 0), last * 0.918)
    assert (await trader.call("plan protect", **request))["status"] == "nothing_to_do"
