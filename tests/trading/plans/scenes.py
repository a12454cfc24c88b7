"""Setting up an account for a plan, and reading back what the plan left."""

from kite_desktop.practice.account import holdings
from tests.support.trader import market

INFY, TCS = "NSE:INFY", "NSE:TCS"


def stop_order(quantity, trigger=3100):
    return market(TCS, -quantity, order_type="SL", trigger_price=trigger, price=trigger - 10)


def hold(trader, instrument, quantity, product="NRML", gain=0):
    price = trader.kite.price(instrument) - gain / quantity
    trader.kite.set_position(instrument, product, quantity, price)
    return instrument


def weights(**by_symbol):
    return [{"instrument": f"NSE:{name}", "weight": it} for name, it in by_symbol.items()]


def stock_option(trader):
    """The id and the lot of a call on RELIANCE."""
    found = trader.rig.kite.call(
        lambda kite: [
            it
            for it in kite.market.catalog
            if (it.name, it.kind) == ("RELIANCE", "CE") and it.active
        ]
    )
    option = sorted(found, key=lambda it: (it.expiry, it.strike))[3]
    return option.id, option.lot


def placed(trader):
    return trader.wire.sent("POST", "/orders")


def trades(trader):
    """The symbol and the signed quantity of each order sent, in the order of sending."""
    signs = {"BUY": 1, "SELL": -1}
    return [
        (it.form["tradingsymbol"], int(it.form["quantity"]) * signs[it.form["transaction_type"]])
        for it in placed(trader)
    ]


def gtts(trader):
    """The triggers, limits and quantity of each active one, oldest first."""
    return [
        (
            it["condition"]["trigger_values"],
            [order["price"] for order in it["orders"]],
            it["orders"][0]["quantity"],
        )
        for it in reversed(trader.kite.gtts())
        if it["status"] == "active"
    ]


def stopped(trader):
    """The quantity in active GTTs, by id and product."""
    totals = {}
    for gtt in (it for it in trader.kite.gtts() if it["status"] == "active"):
        order = gtt["orders"][0]
        key = f"{order['exchange']}:{order['tradingsymbol']}", order["product"]
        totals[key] = totals.get(key, 0) + order["quantity"]
    return totals


def positions(trader):
    """The open ones, by id and product."""
    held = trader.rig.kite.call(lambda kite: list(kite.account.positions))
    return {(it.instrument_id, it.product): it.quantity for it in held if it.quantity}


def sellable(trader):
    """Shares that are not pledged, with today's purchases, by id and product."""

    def count(kite):
        found = {}
        for share, holding in kite.account.holdings.items():
            for product in ("CNC", "MTF"):
                quantity = holdings.deliverable(kite.account, kite.market, share, product)
                found[share, product] = quantity - holding.pledged * (product == "CNC")
        return {key: quantity for key, quantity in found.items() if quantity}

    return trader.rig.kite.call(count)
