"""A plan of each kind, for the runs that break one, and what must hold however it ends.

Each function sets its scene on the practice account's own thread.
"""

from collections import Counter
from dataclasses import dataclass

from tests.support.trader import market

ORDER, CANCEL = ("POST", "/orders"), ("DELETE", "/orders")
NEW_GTT, CHANGE_GTT, DELETE_GTT = (("POST", "/gtt"), ("PUT", "/gtt"), ("DELETE", "/gtt"))
INFY, TCS = "NSE:INFY", "NSE:TCS"
HALVES = [{"instrument": it, "weight": 1} for it in (INFY, TCS)]
STOP_ORDER = market(TCS, -10, order_type="SL", trigger_price=3100, price=3090)


@dataclass
class Plan:
    arguments: dict
    writes: list  # the kinds that it makes
    bounds: dict  # by instrument, the least and the most that its positions may come to
    tool: str = "plan"

    def check_account(self, kite):
        """No position out of bounds, no bare short, and no stop order for more than is held."""
        held, stopped = Counter(), Counter()
        for position in kite.account.positions:
            held[position.instrument_id] += position.quantity
            stopped[position.instrument_id, position.product] = position.quantity
        for instrument in {*held, *self.bounds}:
            least, most = self.bounds[instrument]
            assert least <= held[instrument] <= most, instrument
        assert sum(it for name, it in held.items() if name.endswith("CE")) >= 0
        for ticket in (order.ticket for order in kite.account.live_orders()):
            if ticket.order_type == "SL":
                assert stopped[ticket.instrument_id, ticket.product] >= ticket.quantity


def spread(kite):
    short, cover = (kite.contracts("NIFTY", "CE", strike)[1] for strike in (26200, 26400))
    kite.set_position(short, "NRML", -65, 100)
    kite.set_position(cover, "NRML", 65, 50)
    kite.add_gtt(short, [900], quantity=65, product="NRML", transaction_type="BUY")
    return short, cover


def intraday(kite):
    kite.set_position(TCS, "MIS", 10, 3200)
    kite.place_order(**STOP_ORDER)


def exit_all(kite):
    (short, cover), _ = spread(kite), intraday(kite)
    bounds = {short: (-65, 0), cover: (0, 65), TCS: (0, 10)}
    return Plan({"mode": "exit", "all": True}, [ORDER, ORDER, CANCEL, DELETE_GTT], bounds)


def cancel_all(kite):
    for price in (1400, 1410):
        kite.place_order(**market(INFY, 1, order_type="LIMIT", price=price))
    return Plan({"mode": "cancel", "all": True}, [CANCEL], {})


def protect(kite):
    kite.add_gtt(INFY, [1200], quantity=100)
    return Plan({"mode": "protect", "stop_percent": 8}, [NEW_GTT, CHANGE_GTT], {})


def rebalance(kite):
    kite.add_gtt(INFY, [1400], quantity=100)
    kite.add_gtt(TCS, [3000], quantity=25)
    bounds = {INFY: (-24, 0), TCS: (0, 11)}
    return Plan({"mode": "rebalance", "weights": HALVES}, [ORDER, CHANGE_GTT], bounds)


def invest(_kite):
    arguments = {"mode": "invest", "amount": 12_400, "weights": HALVES}
    return Plan(arguments, [ORDER], {INFY: (0, 4), TCS: (0, 2)})


def enter(_kite):
    entry = {"instrument": TCS, "transaction_type": "BUY", "product": "CNC", "risk": 1000}
    arguments = entry | {"mode": "enter", "stop": 3100}
    return Plan(arguments, [ORDER, NEW_GTT], {TCS: (0, 10)})


def convert(kite):
    intraday(kite)
    arguments = {
        "mode": "convert",
        "tradingsymbol": TCS,
        "old_product": "MIS",
        "new_product": "CNC",
    }
    return Plan(arguments, [CANCEL, ("PUT", "/portfolio"), NEW_GTT], {TCS: (10, 10)}, "orders")


def roll(kite):
    (short, cover), new = spread(kite), kite.contracts("NIFTY", "CE", 26300)[1]
    arguments = {"mode": "roll", "instrument": short, "to": new, "stop": 900}
    bounds = {short: (-65, 0), new: (-65, 0), cover: (65, 65)}
    return Plan(arguments, [ORDER, NEW_GTT, DELETE_GTT], bounds)


PLANS = [exit_all, cancel_all, protect, rebalance, invest, enter, convert, roll]


def check_reported_truly(entry, wire):
    """Each step reached Kite at most once, and is called neither done nor failed wrongly."""
    unmatched = list(wire.writes)
    for attempt in entry.attempts:
        write = attempt.write
        seen = [
            it
            for it in unmatched
            if (it.method, it.path) == (write.method, write.path)
            and (write.method == "DELETE" or it.fields == dict(write.fields))
        ]
        unmatched = [it for it in unmatched if it not in seen]
        assert len(seen) <= (attempt.state != "unsent"), attempt
        if attempt.state in ("accepted", "refused"):
            assert any(it.acted for it in seen) == (attempt.state == "accepted"), attempt
    assert not unmatched
