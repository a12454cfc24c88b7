"""The warnings in a review that come from a proposal's effect on the account."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kite_desktop.base.text import counted
from kite_desktop.finance.rupees import grouped, price, rupees
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import PendingOrder, most_that_can_fill
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.presenting.legs import Leg, Role, having
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.changes import passed_stop
from kite_desktop.trading.risk.effect import OrderEffect, parts_behind
from kite_desktop.trading.risk.exposure import Exposure


def warnings_for(exposure: Exposure, legs: Sequence[Leg], *, is_settled: bool) -> Iterator[str]:
    for position in sorted(exposure.idle):
        symbol = exposure.steps[position].action.adds[0].order.tradingsymbol
        yield f"Nothing is left to exit or protect in {symbol}, so that will not be sent."
    for position in range(len(exposure.steps)):
        if passed := passed_stop(exposure, position, exposure.snapshot):
            yield f"{passed} While it is, the entry will not be sent."
    for leg in legs:
        yield from _about_the_price(leg, exposure, is_settled)
        if is_settled or leg.effect.held is not None:
            yield from _about_the_position(leg.effect, leg.step, exposure)
    resting = {leg.position for leg in having(legs, Role.ENTRY) if not leg.step.at_market}
    if any(leg.step.follows and leg.step.after & resting for leg in having(legs, Role.STOP)):
        yield (
            "The stop is set only after your order fills, and only if Kite Desktop is then still "
            "running on this login. If part fills, it gets its stop once the rest is cancelled."
        )
    yield from _about_funds(exposure)
    if is_settled:
        yield from _about_stops(exposure)


def _about_the_price(leg: Leg, exposure: Exposure, is_settled: bool) -> Iterator[str]:
    order, step, snapshot = leg.order, leg.step, exposure.snapshot
    if leg.pending.is_on_the_market and not step.action.adds[0].is_on_the_market:
        yield "The alert's condition holds already, so its orders would be placed at once."
    elif is_settled and step.action.may_trade_at_once(snapshot):
        yield "It can't be told whether the alert's condition holds. If so, it trades at once."
    if (gap := leg.far_gap) and order.limit and leg.last:
        yield (
            f"{price(order.limit)} is {abs(gap):.0%} {'above' if gap > 0 else 'below'} "
            f"{order.tradingsymbol}'s last price of {price(leg.last)}."
        )


def _about_the_position(each: OrderEffect, step: Step, exposure: Exposure) -> Iterator[str]:
    order, symbol = each.order, each.order.tradingsymbol
    if each.held is None:
        if each.kind == "unknown":
            yield f"Kite did not list what is held, so {symbol} may open a position or close one."
        return
    closable = max(each.held * (-1 if order.is_buy else 1), 0)
    if each.outlives_cover:
        yield (
            f"With {symbol}, {grouped(each.outlives_cover)} of a short loses its cover before it "
            "expires: the cover expires first."
        )
    if each.uncovers and not each.opens:
        yield f"Closing {symbol} may leave a short position without its cover."
    if order.is_delivery and not order.is_buy and order.quantity > closable:
        held = f"only {grouped(closable)} are" if closable else "none is"
        yield f"It sells {grouped(order.quantity)} {symbol}, but {held} held as {order.product}."
    elif each.opens and order.quantity <= closable and not order.opens_cover:
        yield _why_it_is_no_exit(each, exposure)
    if any(each.pending.is_looser_than(old) for old in step.action.replaces):
        yield f"This loosens the stop on {symbol}."


def _why_it_is_no_exit(each: OrderEffect, exposure: Exposure) -> str:
    symbol, ledger = each.order.tradingsymbol, exposure.before
    if each.opens <= ledger.doubted(each.slot):
        return (
            f"Kite's lists leave it unclear how many {symbol} are left after today's sales, so "
            "this does not count as an exit."
        )
    others = (
        f"Other orders already close some or all of {symbol}. "
        "Together with this one, they are for more than you hold."
    )
    if each.pending.is_stop or not ledger.stops(each.slot):
        return others
    return f"{others} Its stop could fill as well.{_safe_form(each.slot)}"


def _safe_form(slot: Slot) -> str:
    """Advice to end a warning with. MIS has no GTT, so it gets none."""
    if slot.product == "MIS":
        return ""
    return " A two-leg GTT is the safe form of a stop and a target."


def _about_funds(exposure: Exposure) -> Iterator[str]:
    opening = [it for it in exposure.orders if it.opens and it.pending.is_on_the_market]
    if not opening or any(step.action.replaces for step in exposure.steps if step.leg):
        return
    needed, funds = exposure.margin_needed, exposure.funds
    sales = [it.worth.gross or 0 for it in exposure.orders if it.gets_out and it.slot.is_delivery]
    if needed and funds is not None and needed > funds + sum(sales):
        yield f"It needs {rupees(needed)} of margin, and {rupees(funds)} is available."


def _about_stops(exposure: Exposure) -> Iterator[str]:
    snapshot = exposure.snapshot
    for slot, quantity in exposure.unprotected_unpledged.items():
        yield f"This removes a stop-loss. {grouped(quantity)} {slot.tradingsymbol} will have none."
    for step in exposure.steps:
        for old in step.action.replaces:
            is_unread = not snapshot.has(*parts_behind(old.order), step.action.part)
            if old.is_adverse and is_unread and not any(it.is_stop for it in step.action.adds):
                yield "This removes a stop-loss. Whatever it protects will have none."
    exits = {it.slot for it in exposure.orders if it.room and it.pending.is_on_the_market}
    for slot, pending in exposure.left_over.items():
        if slot in exits:
            yield _left_behind(pending, slot)
    if exits and not snapshot.has(Part.GTTS):
        yield "Kite did not list the GTTs, so any stop on what this exits will stay."


def _left_behind(pending: list[PendingOrder], slot: Slot) -> str:
    order, quantity = pending[0].order, grouped(most_that_can_fill(pending))
    trade = f"to {order.transaction_type.lower()} {quantity} {order.tradingsymbol}"
    sources = dict.fromkeys(each.source for each in pending)
    kinds = Counter(wording.SOURCES[source.kind] for source in sources)
    if kinds.total() == 1:
        stays, refused, opens = f"The {next(iter(kinds))} {trade} stays", "it", "it"
    else:
        named = " and ".join(counted(count, noun) for noun, count in kinds.items())
        stays, refused, opens = f"{named} stay, {trade} in all", "any for more than is left", "they"
    if slot.is_delivery:
        return f"{stays}. Once this has filled, Kite would refuse {refused}."
    return f"{stays}. Once this has filled, {opens} could open a new position.{_safe_form(slot)}"
