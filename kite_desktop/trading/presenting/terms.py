"""The terms that stay in view while the details are folded."""

from collections.abc import Callable, Sequence

from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import price
from kite_desktop.portfolio.pending import PendingOrder
from kite_desktop.trading.presenting.legs import Leg
from kite_desktop.trading.review import wording


def of_one(pending: PendingOrder, instrument: Instrument | None) -> list[str]:
    """A GTT's or an alert's prices are in its subject."""
    order, terms = pending.order, []
    if pending.source.kind == "order":
        terms += [f"Trigger {price(pending.trigger)}"] if pending.trigger else []
        terms += [f"Limit {price(order.limit)}" if order.limit else "At market"]
    elif pending.source.kind == "gtt":
        terms += ["GTT"]
    if order.exchange not in CASH_EXCHANGES:
        size = wording.quantity(order.quantity, instrument)
        terms += [size.partition("(")[2].rstrip(")") or size] if "lot" in size else []
    return [*terms, wording.product(order)]


def kind(leg: Leg) -> str:
    return "Limit" if leg.order.limit else "At market"


def of_all(legs: Sequence[Leg]) -> list[str]:
    """What is said once above a table, and not on each of its lines."""
    kinds = shared([leg for leg in legs if leg.is_trade], lambda leg: [kind(leg)])
    return kinds + shared(legs, lambda leg: [wording.product(leg.order)])


def flags(leg: Leg) -> list[str]:
    order = leg.order
    found = wording.flags(leg.step.action.fields_of(leg.number), leg.instrument)
    if order.opens_cover and order.trigger_price:
        found.append(f"Stop {price(order.trigger_price)}")
    return ["On BSE", *found] if order.exchange == "BSE" else found


def shared(legs: Sequence[Leg], pick: Callable[[Leg], list[str]]) -> list[str]:
    """Those that every leg has."""
    common = pick(legs[0]) if legs else []
    for leg in legs[1:]:
        if common:
            own = pick(leg)
            common = [each for each in common if each in own]
    return common
