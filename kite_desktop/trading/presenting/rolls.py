"""What a roll does to the loss that is possible, beside what it was."""

from collections.abc import Iterator, Sequence

from kite_desktop.finance.rupees import whole_rupees
from kite_desktop.trading.presenting.book import Book
from kite_desktop.trading.presenting.legs import Leg, Role, having, loss_at_triggers
from kite_desktop.trading.risk.exposure import Exposure
from kite_desktop.trading.risk.value import ZERO, Amount, total


def loss_at_old_stops(legs: Sequence[Leg], exposure: Exposure) -> Amount:
    """What the exits would lose from here if left to their stops. None unless it is a roll.

    Two contracts' triggers can't be compared, as their prices differ. Their losses can.
    """

    def loss(leg: Leg) -> Amount:
        stops = exposure.before.stops(leg.effect.slot)
        sizes = [(it.trigger, it.order.quantity) for it in stops if it.trigger]
        if not (sizes and leg.price and leg.units):
            return None
        trigger = sum((at * size for at, size in sizes), ZERO) / sum(size for _, size in sizes)
        return (trigger - leg.price) * leg.units

    return total(map(loss, having(legs, Role.EXIT))) if _is_roll(legs) else None


def roll_warnings(legs: Sequence[Leg], exposure: Exposure, book: Book | None) -> Iterator[str]:
    if not _is_roll(legs):
        return
    if book and book.before and (was := book.before.max_loss) is not None:
        if (now := book.after.max_loss) is None:
            yield f"After this, there is no limit to what your {book.name} positions can lose."
        elif now - was >= 1:
            more = whole_rupees(now - was)
            yield f"This raises the most that your {book.name} positions can lose, by {more}."
    was, now = loss_at_old_stops(legs, exposure), loss_at_triggers(having(legs, Role.STOP))
    if was is not None and now and now - was >= 1:
        yield f"This loosens the stop: the new one would lose {whole_rupees(now - was)} more."


def _is_roll(legs: Sequence[Leg]) -> bool:
    underlyings = {leg.effect.contract.underlying for leg in legs}
    return len(underlyings) == 1 and {Role.ENTRY, Role.EXIT} <= {leg.role for leg in legs}
