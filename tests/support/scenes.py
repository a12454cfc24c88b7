"""Positions and orders that tests of exits and stops start from."""

from tests.support.trader import market

TCS, ITC = "NSE:TCS", "NSE:ITC"


def stop_order(quantity, trigger=3100, share=TCS, product=None):
    terms = {"order_type": "SL", "trigger_price": trigger, "price": trigger - 10}
    return market(share, -quantity, product, **terms)


def resting(instrument, quantity, price):
    return market(instrument, quantity, order_type="LIMIT", price=price)


def long_future(trader, *triggers):
    """Long 130 of the nearest NIFTY future, with a GTT to sell it all at each trigger."""
    future = trader.future("NIFTY")
    trader.kite.set_position(future, "NRML", 130, trader.kite.price(future))
    for trigger in triggers:
        trader.kite.add_gtt(future, [trigger], quantity=130, product="NRML")
    return future


async def positions_now(trader):
    """As a reply that can be served again later, when it is out of date."""
    return {"status": "success", "data": await trader.rig.account.kite.positions()}
