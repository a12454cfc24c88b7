"""A whole proposal's exposure: its steps' effects, one after another."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import PendingOrder, most_that_can_fill
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.proposals.proposal import Proposal, Step
from kite_desktop.trading.risk.effect import Effect, OrderEffect, effect_of, left_over
from kite_desktop.trading.risk.margins import Cost, Margins
from kite_desktop.trading.risk.value import ZERO, Amount, total

_STEPS_IN_A_TURN = 10


@dataclass(frozen=True)
class Exposure:
    steps: tuple[Step, ...]  # exits and stops are cut down to what is held
    effects: tuple[Effect, ...]
    idle: frozenset[int]  # the steps that have nothing left to exit or protect
    snapshot: Snapshot
    margins: Margins
    before: Ledger
    after: Ledger

    @cached_property
    def orders(self) -> list[OrderEffect]:
        return [each for effect in self.effects for each in effect.orders]

    @property
    def value(self) -> Amount:
        """Of what it trades. A stop that only goes with that is not counted again."""
        traded = [it for it in self.effects if not all(each.is_protection for each in it.orders)]
        return total(effect.value for effect in traded or self.effects)

    @property
    def is_turnover(self) -> bool:
        """Whether `value` is its sales and purchases added up. That of options may be a margin."""
        traded = [each for each in self.orders if not each.pending.trigger]
        sides = {each.order.is_buy for each in traded}
        return len(sides) == 2 and not any(each.contract.is_option for each in traded)

    @property
    def cost(self) -> Amount:
        """Of what it buys, at the prices now."""
        return total(each.worth.gross for each in self.orders if each.order.is_buy)

    @property
    def opening_value(self) -> Amount:
        return total(effect.opening_value for effect in self.effects)

    @property
    def added_value(self) -> Amount:
        return total(effect.added_value for effect in self.effects)

    @property
    def gets_out(self) -> bool:
        """Whether it is nothing but cancellations, exits and protection."""
        return all(effect.gets_out for effect in self.effects)

    @property
    def is_known(self) -> bool:
        return all(effect.is_known for effect in self.effects)

    @property
    def is_estimate(self) -> bool:
        return any(each.worth.is_estimate for each in self.orders)

    @property
    def margin_needed(self) -> Amount:
        if self.margins.basket:
            return self.margins.basket.final
        return self._cost(lambda cost: cost.margin)

    @property
    def charges(self) -> Amount:
        return self._cost(lambda cost: cost.charges)

    @property
    def funds(self) -> Amount:
        """What is available where it trades."""
        exchanges = {each.order.exchange for each in self.orders}
        funds = self.snapshot.funds
        return funds.available_on(*exchanges if len(exchanges) == 1 else ()) if funds else None

    @cached_property
    def unprotected(self) -> dict[Slot, int]:
        """How much of each position ends up without the stop that it had."""
        removed = (each for step in self.steps for each in step.action.replaces)
        lost = {}
        for slot in {self.before.slot_of(each.order) for each in removed}:
            had, has = (most_that_can_fill(it.stops(slot)) for it in (self.before, self.after))
            is_same_side = self.before.held(slot) * self.after.held(slot) > 0
            if is_same_side and (quantity := min(had - has, self.after.unprotected(slot))) > 0:
                lost[slot] = quantity
        return lost

    @cached_property
    def unprotected_unpledged(self) -> dict[Slot, int]:
        """`unprotected`, less pledged shares, which no stop could have sold."""
        lost = {}
        for slot, quantity in self.unprotected.items():
            share = self.snapshot.shares.find(slot.exchange, slot.tradingsymbol)
            pledged = share.pledged(slot.product) if share else 0
            if (unpledged := self.after.unprotected(slot) - pledged) > 0:
                lost[slot] = min(quantity, unpledged)
        return lost

    @cached_property
    def left_over(self) -> dict[Slot, list[PendingOrder]]:
        """Stops and targets that would outlast what they are for."""
        exited = {
            each.slot: each.held
            for each in reversed(self.orders)
            if each.held and each.held * each.order.signed_quantity < 0
            if each.pending.is_on_the_market
        }
        found = {slot: left_over(slot, held, self.after) for slot, held in exited.items()}
        return {slot: pending for slot, pending in found.items() if pending}

    def stops_to_follow(self, position: int) -> Iterator[tuple[OrderEffect, Decimal]]:
        """If that step is an entry on the market: it, with the trigger of each stop that waits."""
        for entry in self.effects[position].orders:
            if entry.gets_out or not entry.pending.is_on_the_market:
                continue
            for step, effect in zip(self.steps, self.effects, strict=True):
                for stop in effect.orders if step.follows and position in step.after else ():
                    is_its_own = stop.slot == entry.slot and stop.order.is_buy != entry.order.is_buy
                    is_new = stop.pending.is_stop and not step.action.replaces
                    if is_its_own and is_new and stop.pending.trigger:
                        yield entry, stop.pending.trigger

    def successors(self, position: int) -> list[int]:
        """If that step cancels a resting order: the steps that wait to put a stop in its place."""
        action = self.steps[position].action
        if action.adds or not any(it.is_on_the_market for it in action.replaces):
            return []
        return [
            at
            for at, step in enumerate(self.steps)
            if position in step.after and not step.follows
            if any(it.is_stop for it in step.action.adds)
        ]

    def _cost(self, pick: Callable[[Cost], Amount]) -> Amount:
        """Over the steps that were asked for."""
        costs = self.margins.costs
        return total(
            effect.combined(pick(costs.get((at, n), Cost())) for n in range(len(effect.orders)))
            for at, effect in enumerate(self.effects)
            if self.steps[at].leg
        )


def measure_exposure(
    proposal: Proposal,
    snapshot: Snapshot,
    margins: Margins | None = None,
    unlisted: Iterable[PendingOrder] = (),
    only_reducing: Collection[int] = (),
) -> Exposure:
    """`unlisted` are our own orders that Kite doesn't show yet. The steps at `only_reducing` were
    first shown as exits or stops, and never become anything else.
    """
    work = _measuring(proposal, snapshot, margins or Margins(), unlisted, only_reducing)
    return next(filter(None, work))


async def measure_exposure_in_turns(
    proposal: Proposal,
    snapshot: Snapshot,
    margins: Margins,
    unlisted: Iterable[PendingOrder],
    only_reducing: Collection[int],
) -> Exposure:
    """The same, letting the loop run in between: a hundred steps take several frames."""
    work = _measuring(proposal, snapshot, margins, unlisted, only_reducing)
    while True:
        if exposure := next(work):
            return exposure
        await asyncio.sleep(0)


def _measuring(
    proposal: Proposal,
    snapshot: Snapshot,
    margins: Margins,
    unlisted: Iterable[PendingOrder],
    only_reducing: Collection[int],
) -> Iterator[Exposure | None]:
    """None at each place to pause, and then the result."""
    before = ledger = snapshot.ledger.copy()
    before.add(unlisted)
    steps, effects, idle = [], [], set()
    for position, step in enumerate(proposal.steps):
        own = _margins_of(position, step, margins)
        effect = effect_of(step, ledger, snapshot, own)
        if position in only_reducing and effect.is_known and not effect.only_reduces:
            if smaller := cut_to_fit(step, effect):
                step, effect = smaller, effect_of(smaller, ledger, snapshot, own)
            else:
                idle.add(position)
                effect = Effect((), 0, ledger)
        steps.append(step)
        effects.append(effect)
        ledger = effect.after
        if len(steps) % _STEPS_IN_A_TURN == 0:
            yield None
    effects = _with_basket_margin(effects, margins)
    yield Exposure(tuple(steps), tuple(effects), frozenset(idle), snapshot, margins, before, ledger)


def cut_to_fit(step: Step, effect: Effect, at_most: int | None = None) -> Step | None:
    """The step for no more than it has room for. None if that is nothing, or it can't be cut."""
    room = min(each.room for each in effect.orders)
    room = room if at_most is None else min(room, at_most)
    action = step.action.shrunk_to(room) if room > 0 else None
    return replace(step, action=action) if action else None


def _margins_of(position: int, step: Step, margins: Margins) -> list[Amount]:
    """A basket's margin is for the whole, after hedging, so its legs have none of their own."""
    is_hedged = margins.basket and margins.basket.final is not None
    places = [(position, number) for number in range(len(step.action.adds))]
    return [
        ZERO if is_hedged and at in margins.in_basket else margins.costs.get(at, Cost()).margin
        for at in places
    ]


def _with_basket_margin(effects: list[Effect], margins: Margins) -> list[Effect]:
    """Whatever the margin comes to beyond the legs' own value is put down to its new shorts."""
    opening = [
        each
        for position, effect in enumerate(effects)
        for number, each in enumerate(effect.orders)
        if (position, number) in margins.in_basket and not each.gets_out
    ]
    value = total(each.worth.value for each in opening)
    final = margins.basket.final if margins.basket else None
    if not (opening and final and value is not None and final > value):
        return effects
    bearers = [each for each in opening if not each.order.is_buy] or opening
    share = (final - value) / len(bearers)

    def raised(each: OrderEffect) -> OrderEffect:
        if not any(each is bearer for bearer in bearers):
            return each
        value, added = total([each.worth.value, share]), total([each.worth.added, share])
        return replace(each, worth=replace(each.worth, value=value, added=added))

    return [replace(effect, orders=tuple(map(raised, effect.orders))) for effect in effects]
