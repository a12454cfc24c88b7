"""The notes in a review: how it will go, where a person might expect otherwise."""

from collections.abc import Iterator, Sequence

from kite_desktop.trading.presenting.legs import Leg, Role, having
from kite_desktop.trading.proposals.proposal import FILL_TIMEOUT
from kite_desktop.trading.risk.exposure import Exposure


def notes_for(exposure: Exposure, legs: Sequence[Leg]) -> Iterator[str]:
    """`legs` are those that were asked for."""
    steps, trades = exposure.steps, having(legs, Role.ENTRY, Role.EXIT)
    traded = {leg.position for leg in trades}
    if len({leg.position for leg in legs if leg.order.variety == "amo"}) > 1:
        yield (
            "After-market orders can't fill until the open, so they go together, in the order of "
            "their numbers. One may fill without another."
        )
    awaited = {at for step in steps if not step.follows for at in step.after & traded}
    if any(not steps[at].is_after_market for at in awaited):
        yield (
            f'A step marked "after" is sent only if those it names fill within {FILL_TIMEOUT} s. '
            "Either way, whatever has filled stays."
        )
    for closed, opened in (step.action.transfers for step in steps if step.action.transfers):
        if closed.product == "MIS":
            paid = ", and is paid for in full" if opened.product == "CNC" else ""
            yield f"Nothing is bought or sold. It will no longer be closed at the day's end{paid}."
    if having(legs, Role.STOP) or any(leg.order.opens_cover for leg in trades):
        yield "A gap in the price can skip a stop, and the loss is then larger."
    elif any(leg.is_bare_short and not leg.effect.contract.is_option for leg in trades):
        yield "A short loses as the price rises, without limit."
    elif any(leg.is_bare_short for leg in trades):
        yield "An option sold with no cover can lose many times its premium."
