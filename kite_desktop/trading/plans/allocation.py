"""Dividing money between shares by weight, in whole lots."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

# A rebalance that would put less of the whole in its right place than this isn't worth its charges.
_LEAST_IMPROVEMENT = Decimal("0.0025")


class Target(NamedTuple):
    weight: Decimal
    price: Decimal
    lot: int = 1
    least: int = 0  # the quantity that is held and can't be sold


def value_of(quantities: Sequence[int], targets: Sequence[Target]) -> Decimal:
    pairs = zip(quantities, targets, strict=True)
    return sum((quantity * it.price for quantity, it in pairs), Decimal(0))


def allocate(money: Decimal, targets: Sequence[Target]) -> list[int]:
    """Quantities near the weights, worth no more than `money`, with too little left for any lot."""
    wanted = _values_wanted(money, targets)
    costs = [it.price * it.lot for it in targets]
    quantities = [
        it.least + int((value - it.least * it.price) // cost) * it.lot
        for it, value, cost in zip(targets, wanted, costs, strict=True)
    ]

    def need(at: int) -> Decimal:
        return wanted[at] - quantities[at] * targets[at].price - costs[at] / 2

    left = money - value_of(quantities, targets)
    open_to_more = [at for at, it in enumerate(targets) if wanted[at] > it.least * it.price]
    while affordable := [at for at in open_to_more if costs[at] <= left]:
        neediest = max(affordable, key=need)
        # Several lots at a time, or a penny share would take thousands of turns.
        lots = max(int(left / (4 * len(affordable)) // costs[neediest]), 1)
        quantities[neediest] += lots * targets[neediest].lot
        left -= lots * costs[neediest]
    return quantities


def rebalanced(held: Sequence[int], amount: Decimal, targets: Sequence[Target]) -> list[int]:
    """The quantities to hold once `amount` has been added. Rebalancing those changes nothing."""
    now = allocate(value_of(held, targets) + amount, targets) if amount else list(held)
    # Small change is left over each time, and that shifts what the weights ask for.
    while value := value_of(now, targets):
        better = allocate(value, targets)
        if _misplaced(now, targets) - _misplaced(better, targets) < _LEAST_IMPROVEMENT:
            break
        now = better
    return now


def _values_wanted(money: Decimal, targets: Sequence[Target]) -> list[Decimal]:
    """By weight. One that can't be sold down that far keeps what it must, at the others' cost."""
    wanted = [it.least * it.price for it in targets]
    weight = sum(it.weight for it in targets)
    for at in sorted(range(len(targets)), key=lambda at: -wanted[at] / targets[at].weight):
        wanted[at] = max(wanted[at], money * targets[at].weight / weight)
        money, weight = money - wanted[at], weight - targets[at].weight
    return wanted


def _misplaced(quantities: Sequence[int], targets: Sequence[Target]) -> Decimal:
    """The part of the whole that would have to move for every weight to be met."""
    if not (value := value_of(quantities, targets)):
        return Decimal(1)
    weight = sum(it.weight for it in targets)
    pairs = zip(quantities, targets, strict=True)
    gaps = (abs(quantity * it.price / value - it.weight / weight) for quantity, it in pairs)
    return sum(gaps, Decimal(0)) / 2
