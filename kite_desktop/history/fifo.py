"""Matching sales to purchases: each day's buys and sells are netted first, then the oldest goes."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from kite_desktop.history.corrections import Correction
from kite_desktop.history.statement import Fill

ZERO = Decimal(0)

# Every trade in these series is settled by delivery, even if it is reversed on the same day.
_TRADE_FOR_TRADE = frozenset({"BE", "BZ", "ST", "SZ", "T", "XT", "Z", "MT"})


@dataclass(slots=True)
class Lot:
    day: date
    quantity: Decimal
    price: Decimal
    charges: Decimal = ZERO  # the fraction of its cost that was paid on top, and is deductible
    isin: str = ""
    value_in_2018: Decimal | None = None


@dataclass(slots=True)
class Closed:
    """The sums of the matches between one day's opening trades and one day's closing ones."""

    quantity: Decimal = ZERO
    bought: Decimal = ZERO
    sold: Decimal = ZERO
    turnover: Decimal = ZERO  # each match's absolute result
    charges: Decimal = ZERO  # those that a capital gain may deduct
    grandfathered: Decimal = ZERO  # what the value in 2018 adds to the cost
    lacks_2018_value: bool = False


class Lots:
    """One security's open lots, oldest first."""

    def __init__(self) -> None:
        self.queue: deque[Lot] = deque()
        self.is_short = False  # only a contract's, or a share's within one day

    @property
    def quantity(self) -> Decimal:
        return sum((lot.quantity for lot in self.queue), ZERO)

    @property
    def cost(self) -> Decimal:
        return sum((lot.quantity * lot.price for lot in self.queue), ZERO)

    def take(self, quantity: Decimal) -> Iterator[tuple[Lot | None, Decimal]]:
        """Each lot that this uses up, with how much of it. Last, None for what no lot explains."""
        queue = self.queue
        while queue:
            lot = queue[0]
            if lot.quantity > quantity:
                lot.quantity -= quantity
                yield lot, quantity
                return
            yield queue.popleft(), lot.quantity
            if not (quantity := quantity - lot.quantity):
                return
        yield None, quantity

    def trade(self, fills: Iterable[Fill]) -> dict[date, Closed]:
        """Go long or short. Gives what was closed, by the day on which it had been opened."""
        closed: defaultdict[date, Closed] = defaultdict(Closed)
        for fill in fills:
            price, is_buy = fill.price, fill.is_buy
            if self.queue and self.is_short != is_buy:
                self.queue.append(Lot(fill.day, fill.quantity, price))
                continue
            for lot, quantity in self.take(fill.quantity):
                if lot:
                    sums = closed[lot.day]
                    sums.quantity += quantity
                    sums.bought += quantity * (price if is_buy else lot.price)
                    sums.sold += quantity * (lot.price if is_buy else price)
                    sums.turnover += quantity * abs(price - lot.price)
                else:
                    self.is_short = not is_buy
                    self.queue.append(Lot(fill.day, quantity, price))
        return closed

    def correct(self, correction: Correction) -> None:
        day, quantity, per = correction.day, correction.quantity, correction.per or 1
        if correction.kind == "lot":
            value = correction.value_in_2018
            self.queue.append(Lot(day, quantity, correction.price or ZERO, value_in_2018=value))
        elif correction.kind == "bonus":
            if bonus := self.quantity * quantity // per:  # fractions are paid out in cash
                self.queue.append(Lot(day, bonus, ZERO))
        else:
            for lot in self.queue:
                lot.quantity, lot.price = lot.quantity * quantity / per, lot.price * per / quantity
                lot.value_in_2018 = lot.value_in_2018 and lot.value_in_2018 * per / quantity
                lot.isin = ""  # a split changes it


def net_day(fills: Sequence[Fill]) -> tuple[Sequence[Fill], Sequence[Fill]]:
    """One share's fills of one day, in order, as the intraday ones and those for delivery.

    The earliest buys meet the earliest sells, as in Console. A fill may be divided between the two.
    """
    sold = bought = ZERO
    for fill in fills:
        if fill.series in _TRADE_FOR_TRADE:
            continue
        if fill.is_buy:
            bought += fill.quantity
        else:
            sold += fill.quantity
    if not (netted := min(sold, bought)):
        return (), fills
    if sold == bought and not any(fill.series in _TRADE_FOR_TRADE for fill in fills):
        return fills, ()
    left = [netted, netted]
    intraday, delivered = [], []
    for fill in fills:
        if not (part := left[fill.is_buy]) or fill.series in _TRADE_FOR_TRADE:
            delivered.append(fill)
        elif part >= fill.quantity:
            left[fill.is_buy] -= fill.quantity
            intraday.append(fill)
        else:
            left[fill.is_buy] = ZERO
            intraday.append(fill._replace(quantity=part))
            delivered.append(fill._replace(quantity=fill.quantity - part))
    return intraday, delivered
