"""The figures for a single instrument: its prices, and what would be held after."""

from collections.abc import Iterator, Sequence

from kite_desktop.finance.rupees import grouped, price
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.presenting.legs import Leg, Role
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line
from kite_desktop.trading.risk.exposure import Exposure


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
