"""The figures for an instrument's prices, and for what is held now and would be after."""

from collections.abc import Iterator, Sequence

from kite_desktop.finance.rupees import grouped, price, rupees
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.presenting.legs import Leg, Role
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import Amount, total


def market_lines(legs: Sequence[Leg], exposure: Exposure, missing: str) -> Iterator[Line]:
    if len({leg.order.instrument_id for leg in legs}) > 1:
        return
    first, snapshot = legs[0], exposure.snapshot
    yield _last_price(first.order.instrument_id, snapshot, missing)
    if len(exposure.steps) > 1:
        return  # the table has the rest
    quote = snapshot.quotes.get(first.order.instrument_id)
    if first.is_trade and first.order.limit and quote and (quote.bid or quote.ask):
        sides = (price(it) if it else "none" for it in (quote.bid, quote.ask))
        yield Line("Bid / ask", " / ".join(sides))
    for leg in legs if first.pending.source.kind != "alert" or len(legs) == 1 else ():
        if leg.distance:
            label = {Role.STOP: "Stop", Role.TARGET: "Target"}.get(leg.role, "Trigger")
            if label == "Trigger" and len(legs) > 1:
                label = "Lower trigger" if leg.pending.falls else "Upper trigger"
            yield Line(label, leg.distance, note="the last price")


def _last_price(instrument_id: str, snapshot: Snapshot, missing: str) -> Line:
    if not (last := snapshot.last_price(instrument_id)):
        text = "Not on Kite's free plan" if snapshot.is_free_plan else missing
        return Line("Last price", text)
    note = wording.PRICE_SOURCES[last.source]
    if last.source == "quote":
        quote = snapshot.quotes[instrument_id]
        if not (at := quote.last_trade_time or quote.timestamp):
            note = "time unknown"
        elif at.date() == snapshot.lookup.today:
            note = f"at {at:%H:%M:%S} IST"
        else:
            note = f"on {at.day} {at:%b} at {at:%H:%M} IST"
    return Line("Last price", price(last.value), note=note)


def held_lines(proposal: Proposal, exposure: Exposure, missing: str) -> Iterator[Line]:
    """What loses its stop, and what changes product."""

    def line(label: str, amount: Amount, note: str | None = None) -> Line:
        return Line(label, missing) if amount is None else Line(label, rupees(amount), note=note)

    bare = exposure.unprotected_unpledged
    converted = (it for step in exposure.steps for it in step.action.transfers[:1])
    for label, quantities in (
        ("Left with no stop", [(at.instrument_id, n) for at, n in bare.items()]),
        ("Value converted", [(it.instrument_id, it.quantity) for it in converted]),
    ):
        if quantities:
            worth = total(_market_value(*each, exposure.snapshot) for each in quantities)
            yield line(label, worth, "at the last price")
    if cash := proposal.extra_cash:
        yield line("Extra cash needed", cash.needed)
        yield line("Funds available", cash.available)


def _market_value(instrument_id: str, quantity: int, snapshot: Snapshot) -> Amount:
    last, multiplier = snapshot.last_price(instrument_id), snapshot.multiplier(instrument_id)
    return quantity * last.value * multiplier if last and multiplier else None


def position_lines(legs: Sequence[Leg], exposure: Exposure, missing: str) -> Iterator[Line]:
    if len({leg.position for leg in legs}) > 1:
        return
    leg, *others = legs
    if leg.role is Role.STOP and leg.effect.held:
        bare = exposure.after.unprotected(leg.effect.slot)
        held = f"of {wording.position(leg.effect.held)}"
        yield Line("Still without a stop", grouped(bare) if bare else "None", note=held)
    if others:
        return
    label = "Shares after" if leg.order.is_delivery else "Position after"
    if (now := leg.effect.held) is None:
        yield Line(label, missing)
        return
    after = wording.capitalised(wording.position(now + leg.order.signed_quantity))
    is_told = leg.role in (Role.STOP, Role.EXIT) or not now
    yield Line(label, after, note=f"{wording.position(now)} now", is_minor=is_told)
