"""On an account that nothing else changes, an approved basket is never held back by itself."""

import random

import pytest

from tests.safety.scale import scaled
from tests.support.scenes import stop_order
from tests.support.trader import market

LOT = 65


def untidy_book(trader, draw):
    """Five NIFTY contracts, some of them held long or short, mostly with a stop."""
    strikes = {"CE": (26200, 26400), "PE": (25800, 26000)}
    options = [trader.option(kind, strike) for kind in strikes for strike in strikes[kind]]
    contracts = [trader.future("NIFTY"), *options]
    for id in draw.sample(contracts, draw.randint(1, 4)):
        held, price = draw.choice((-2, -1, 1, 2, 3)) * LOT, trader.kite.price(id)
        trader.kite.set_position(id, "NRML", held, price)
        side, gap = (1 if held > 0 else -1), (0.02 if id.endswith("FUT") else 0.5)
        trigger = round(price * (1 - side * gap))
        match draw.choice(("order", "order", "gtt", None)):
            case "order":
                terms = {"order_type": "SL", "trigger_price": trigger, "price": trigger - side}
                trader.kite.place_order(**market(id, -held, **terms))
            case "gtt":
                terms = {"transaction_type": "SELL" if held > 0 else "BUY", "product": "NRML"}
                trader.kite.add_gtt(id, [trigger], quantity=abs(held), **terms)
    return contracts


# In 265, two purchases would cover the same short, and the first waits for its stop to go.
# In 757, a stop that is cut early frees cover, though only until a nearer expiry.
@pytest.mark.parametrize("seed", sorted({*range(scaled(12, 400)), 265, 757}))
async def test_every_leg_fills(trader, seed):
    draw = random.Random(seed)
    trader.kite.set_cash(10**9)
    contracts = untidy_book(trader, draw)
    traded = draw.sample(contracts, draw.randint(2, 5))
    changes = {id: draw.choice((-2, -1, -1, 1, 2)) * LOT for id in traded}
    wanted = {id: trader.position(id) + changes.get(id, 0) for id in contracts}

    asked = await trader.ask("orders basket", legs=[market(*each) for each in changes.items()])
    result = await trader.approve_in_time(asked)

    assert {id: trader.position(id) for id in contracts} == wanted, f"{asked.text}\n{result}"


async def test_an_entrys_stop_waits_for_the_short_that_the_entry_would_be_covering(trader):
    future, call = trader.future("NIFTY"), trader.option("CE", 26200)
    trader.kite.set_cash(10**9)
    trader.kite.set_position(call, "NRML", -LOT, 100)
    trader.kite.hold_next_order(call)
    legs = [market(call, LOT), market(future, LOT), stop_order(LOT, 25500, future)]
    asked = await trader.ask("orders basket", legs=legs)

    asked.question.approve()
    await trader.in_time(asked.call.done)
    trader.kite.fill_order(trader.live_orders()[0]["order_id"])
    await trader.at_rest()

    assert (trader.position(call), trader.position(future)) == (0, LOT)
    assert [it["trigger_price"] for it in trader.live_orders()] == [25500]
