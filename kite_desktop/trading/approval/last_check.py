"""The check before each step: its effect is worked out again, from a reading taken after the click.

Each method raises a UserError to hold the step back.
"""

import asyncio
import contextlib
from dataclasses import replace

from kite_desktop.base.frontend import Frontend
from kite_desktop.broker.models.order_status import Phase
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import PendingOrder, Source
from kite_desktop.trading.approval import daily_cap
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.approval.last_reading import LastReading
from kite_desktop.trading.approval.unlisted_orders import SentExits, SentWrites
from kite_desktop.trading.errors import ApprovalFailed, changed
from kite_desktop.trading.planning.stops import cuts, spared, stops_of
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.proposals.resizing import resize
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk import daily_loss, limits
from kite_desktop.trading.risk.changes import added_risk, passed_stop, passed_successor, worsening
from kite_desktop.trading.risk.effect import Effect, effect_of
from kite_desktop.trading.risk.exposure import cut_to_fit
from kite_desktop.trading.risk.value import ZERO, total

_STILL_HELD = "What it protects is still held, so it stays."
_NOUNS = wording.SOURCES | {"order": "stop order"}


class _NothingLeft(ApprovalFailed):
    """An exit or a stop has nothing left to be for."""

    def __init__(self, reason: str) -> None:
        super().__init__("parameters_changed", reason)


class LastCheck:
    def __init__(self, approval: Approval, sent: SentWrites, frontend: Frontend) -> None:
        self.reading = LastReading(approval, frontend)
        self._approval = approval
        self._shown = approval.assessment.shown
        self._reader = approval.assessment.reader
        self._sent = sent
        self._exits = SentExits()
        self._growth = ZERO  # in the value of the steps checked so far

    async def read(self, position: int, since: float) -> None:
        """Read what the step depends on, as of `since` or later."""
        account, attempts = self._approval.account, self._approval.entry.attempts
        checked = (position, *self._shown.successors(position))
        cleared = (*self._cleared_by(position), *self._conversions_after(position))
        await self.reading.try_again(position, since)
        await asyncio.gather(
            *(self._shown.steps[at].action.reread(account, attempts[at]) for at in checked),
            *(self.reading.refresh(at, since) for at in (*checked, *cleared)),
        )

    def judge(self, position: int) -> Step:
        """The step as it may be sent now. Nothing may be awaited between this and the journal."""
        step, snapshot = self._shown.steps[position], self._reader.snapshot
        if position in self._shown.idle and (not step.refits or position in self.reading.unchecked):
            raise self._nothing_left(position)
        step.action.verify(snapshot)
        if reason := passed_successor(self._shown, position, snapshot):
            raise changed(reason)
        for at in self._shown.successors(position):
            self._shown.steps[at].action.verify(snapshot)
        # Nor is a stop taken away for a reversal or conversion that the loss limit would refuse.
        for at in (position, *self._cleared_by(position), *self._conversions_after(position)):
            checked = None if at in self.reading.unchecked else snapshot
            daily_loss.check(self._approval.account, self._shown.effects[at], checked)
        if position in self.reading.unchecked:
            if step.follows and not all(map(self._is_done, step.after)):
                raise changed("What it follows did not fill in full, and Kite can't be read.")
            self.reading.check_copy_is_recent(step)
            return step
        ledger = self._ledger_for(position)
        self._look_ahead(self._cleared_by(position), ledger)
        if step.refits:
            if not (refitted := self._refitted(position, ledger)):
                raise changed(self._why_not_refitted(position, ledger))
            self.reading.check_copy_is_recent(refitted)
            return refitted
        step, effect = self._compared(position, ledger)
        if step.follows and effect.unprotects > self._shown.effects[position].unprotects:
            raise changed(_STILL_HELD)
        if step.follows and not effect.gets_out and self._lost_its_trade(step):
            raise changed("What it was to follow did not fill, so it would open a position.")
        passed = passed_stop(self._shown, position, snapshot)
        if reason := passed or added_risk(self._shown, position, effect):
            raise changed(reason)
        self._count_growth(position, effect)
        self._exits.add(effect, ledger)
        return step

    def _lost_its_trade(self, step: Step) -> bool:
        earlier = ((at, self._shown.steps[at]) for at in step.after)
        return any(
            other.trades and not self._is_done(at)
            for at, other in earlier
            if not self._is_queued(at, step)
        )

    def _compared(self, position: int, ledger: Ledger) -> tuple[Step, Effect]:
        step, snapshot = self._shown.steps[position], self._reader.snapshot
        effect = effect_of(step, ledger, snapshot)
        if position in self._approval.assessment.only_reducing:
            at_most = step.action.quantity - self._unfilled_entries(position, ledger)
            if not effect.only_reduces or at_most < step.action.quantity:
                if not (smaller := cut_to_fit(step, effect, at_most)):
                    raise self._nothing_left(position)
                if smaller.action.adds == smaller.action.replaces:
                    raise changed("No more is held than before, so the stop stays as it is.")
                step, effect = smaller, effect_of(smaller, ledger, snapshot)
        if reason := worsening(self._shown.effects[position], effect):
            raise changed(reason)
        return step, effect

    def _refitted(self, position: int, ledger: Ledger) -> Step | None:
        """An exit's stop, cut to what will really be left. None if it needs no cutting."""
        step, snapshot = self._shown.steps[position], self._reader.snapshot
        stop, quantity = step.action.replaces[0], self._size_to_cut_to(position, ledger)
        if quantity == step.action.quantity:
            return step
        action = None if quantity is None else resize(stop.source, quantity, snapshot)
        return replace(step, action=action) if action else None

    def _why_not_refitted(self, position: int, ledger: Ledger) -> str:
        action, snapshot = self._shown.steps[position].action, self._reader.snapshot
        stop = action.replaces[0]
        name = f"The {_NOUNS[stop.source.kind]} on {stop.order.tradingsymbol}"
        if not snapshot.has(action.part):
            return f"{name} could not be read again, so it was left alone."
        if not ledger.pending_in(stop.source):
            row = snapshot.order(stop.source.id) if stop.source.kind == "order" else None
            has_filled = row and row.phase is Phase.FILLED
            return f"{name} {'has already filled' if has_filled else 'is no longer live'}."
        if ledger.held(ledger.slot_of(stop.order)) * stop.order.signed_quantity >= 0:
            return f"{name} is still live, though what it was for is no longer held."
        if self._size_to_cut_to(position, ledger) is not None:
            return f"{name} can't be cut to what is left from here, so it stays."
        return _STILL_HELD

    def _size_to_cut_to(self, position: int, ledger: Ledger) -> int | None:
        step, snapshot = self._shown.steps[position], self._reader.snapshot
        stop = step.action.replaces[0]
        slot, side = ledger.slot_of(stop.order), -1 if stop.order.is_buy else 1
        stops = stops_of(slot, side, ledger, snapshot)
        left = max(ledger.held(slot) * side, 0)
        if step.clears_the_way:
            left -= self._about_to_exit(position, slot, stops, ledger)
        elif left >= abs(self._shown.before.held(slot)):
            return None
        return cuts(stops, max(left - spared(slot, self._shown.snapshot), 0)).get(stop.source)

    def _about_to_exit(
        self, position: int, slot: Slot, stops: list[PendingOrder], ledger: Ledger
    ) -> int:
        """What the exits that wait for that step will be for, with the stops out of their way."""
        steps, cleared = self._shown.steps, ledger.copy()
        waiting = (steps[at] for at in self._cleared_by(position))
        # A trade in another instrument can wait for it too, and takes nothing from this position.
        exits = [
            it for it in waiting if any(ledger.slot_of(a.order) == slot for a in it.action.adds)
        ]
        for at in sorted({at for exit in exits for at in exit.after}):
            if not (steps[at].refits or steps[at].trades):
                cleared = effect_of(steps[at], cleared, self._reader.snapshot).after
        cleared.remove(stop.source for stop in stops)
        cleared.remove(target for exit in exits for target in exit.action.targets)
        orders = (each.order for exit in exits for each in exit.action.adds)
        taken = sum(it.quantity for it in orders if it.signed_quantity * ledger.held(slot) < 0)
        return min(taken, cleared.free_to_exit(slot))

    def _look_ahead(self, exits: list[int], ledger: Ledger) -> None:
        """A stop is not taken away for exits that would be held back, or leave more than shown."""
        if not self.reading.unchecked.isdisjoint(exits):
            return
        steps, after = self._shown.steps, ledger
        # One that still waits for a short to be closed can't be judged by what is held now.
        later = [
            exit
            for exit in exits
            if not all(self._is_done(at) for at in steps[exit].after if steps[at].trades)
        ]
        exits = [exit for exit in exits if exit not in later]
        for position in sorted({at for exit in exits for at in steps[exit].after}):
            step = self._refitted(position, ledger) if steps[position].refits else steps[position]
            if step and not step.trades:
                after = effect_of(step, after, self._reader.snapshot).after
        for exit in exits:
            with contextlib.suppress(_NothingLeft):  # the position may have closed
                after = after if exit in self._shown.idle else self._compared(exit, after)[1].after
        for slot in self._slots(exits, ledger) - self._slots(later, ledger):
            bared = after.unprotected(slot) - ledger.unprotected(slot)
            is_same_side = after.held(slot) * ledger.held(slot) > 0
            if is_same_side and bared > self._shown.unprotected.get(slot, 0):
                raise changed(
                    f"The account has changed, so {grouped(bared)} {slot.tradingsymbol} would be "
                    "left without a stop."
                )

    def _slots(self, positions: list[int], ledger: Ledger) -> set[Slot]:
        """Where those steps trade."""
        steps = self._shown.steps
        return {ledger.slot_of(it.order) for at in positions for it in steps[at].action.adds}

    def _cleared_by(self, position: int) -> list[int]:
        """The exits for whose sake that step removes or reduces a stop."""
        steps, step = self._shown.steps, self._shown.steps[position]
        takes_a_stop = not step.follows and any(it.is_stop for it in step.action.replaces)
        if not (step.clears_the_way or takes_a_stop):
            return []
        return [at for at, it in enumerate(steps) if position in it.after and it.at_market]

    def _conversions_after(self, position: int) -> list[int]:
        steps = enumerate(self._shown.steps)
        return [at for at, it in steps if position in it.after and it.action.transfers]

    def _nothing_left(self, position: int) -> ApprovalFailed:
        step, attempts = self._shown.steps[position], self._approval.entry.attempts
        for at in step.after:
            earlier = self._shown.steps[at]
            is_live = any(map(self._reader.snapshot.ledger.pending_in, earlier.action.targets))
            if earlier.clears_the_way and attempts[at].went_wrong and is_live:
                return _NothingLeft(
                    f"'{attempts[at].headline}' did not go through, and both could fill."
                )
        entries = [attempts[at] for at in sorted(step.after) if self._shown.steps[at].trades]
        is_new_stop = step.follows and not step.action.replaces
        if is_new_stop and entries and not any(it.filled_quantity for it in entries):
            return _NothingLeft(
                f"None of '{entries[0].headline}' filled, so there is nothing to protect."
            )
        return _NothingLeft(
            f"It was approved for what was held in {step.action.adds[0].order.tradingsymbol}, but "
            "the position or its other exits have changed, and it would now open a position."
        )

    def _unfilled_entries(self, position: int, ledger: Ledger) -> int:
        """How much of the entries that a stop was to follow never filled.

        Where several stops share an entry, the last of them goes without first.
        """
        steps, attempts = self._shown.steps, self._approval.entry.attempts
        step, unfilled = steps[position], 0
        slots = {ledger.slot_of(each.order) for each in step.action.adds}
        for at in step.after if step.follows else ():
            if not (self._is_done(at) or self._is_queued(at, step)):
                entries = [it.order for it in self._shown.effects[at].orders if it.opens]
                unfilled += sum(
                    max(order.quantity - attempts[at].filled_quantity, 0)
                    for order in (*entries, *steps[at].action.transfers[1:])
                    if ledger.slot_of(order) in slots
                )
        later = sum(
            other.action.quantity
            for other in (steps[position + 1 :] if unfilled else ())
            if other.follows and _are_alike(step, other)
        )
        return max(unfilled - later, 0)

    def _ledger_for(self, position: int) -> Ledger:
        snapshot, step = self._reader.snapshot, self._shown.steps[position]
        ledger = snapshot.ledger.copy()
        unlisted = self._sent.unlisted(self._approval.account, snapshot)
        ledger.add(it for it in unlisted if not self._exits.has_filled(it.order, snapshot.ledger))
        ledger.remove(self._stops_placed_early(position, ledger))
        # After-market orders can't fill yet, so those ahead of this one are taken as filled.
        for at in range(position):
            source = Source("order", self._approval.entry.attempts[at].receipt.get("order_id", ""))
            if self._is_queued(at, step):
                for each in ledger.pending_in(source):
                    if each.is_on_the_market:
                        ledger.remove([source])
                        ledger.fill(each.order)
        return ledger

    def _stops_placed_early(self, position: int, ledger: Ledger) -> list[Source]:
        """Later steps' stop orders on other positions, which the step was shown without.

        A stop waits only for its own entry, and what it is to sell stops counting as cover.
        """
        later = (step for step in self._shown.steps[position + 1 :] if step.follows)
        stops = [it for step in later for it in step.action.adds if it.source.kind == "order"]
        own = self._slots([position], ledger)
        return [
            each.source
            for stop in stops
            if stop.trigger and (slot := ledger.slot_of(stop.order)) not in own
            for each in ledger.pending(slot)
            if (each.order.tag, each.trigger) == (stop.order.tag, stop.trigger)
            if not self._shown.before.pending_in(each.source)
        ]

    def _is_queued(self, position: int, waiting: Step) -> bool:
        is_accepted = self._approval.entry.attempts[position].state == "accepted"
        return (
            is_accepted and waiting.is_after_market and self._shown.steps[position].is_after_market
        )

    def _is_done(self, position: int) -> bool:
        return self._shown.steps[position].is_done(self._approval.entry.attempts[position])

    def _count_growth(self, position: int, now: Effect) -> None:
        """Check it against the caps and the typing threshold at its value now."""
        approval, shown = self._approval, self._shown.effects[position]
        if shown.added_value == 0:
            return
        rises = [
            max(new.worth.gross - old.worth.gross, ZERO)
            for old, new in zip(shown.orders, now.orders, strict=True)
            if new.worth.gross and old.worth.gross and not old.gets_out
        ]
        growth, store = sum(rises, ZERO), approval.account.policy_store
        grown = self._growth + growth
        limits.check_budget(approval.proposal.budget, total([self._shown.cost, grown]))
        used = store.used_today - approval.entry.attempts[position].counted
        value, added = total([self._shown.opening_value, grown]), total([shown.added_value, growth])
        limits.check_amounts(store.policy, value, added, used)
        to_confirm = total([limits.value_to_confirm(self._shown), grown])
        if limits.needs_typing(store.policy, to_confirm) and not approval.was_typed:
            reason = "Its value has grown past the amount above which it must be typed."
            raise ApprovalFailed("not_confirmed", reason)
        self._growth = grown
        daily_cap.count(approval, position, growth)


def _are_alike(step: Step, other: Step) -> bool:
    """Whether both are stops on one position."""
    are_stops = all(any(each.is_stop for each in it.action.adds) for it in (step, other))
    return are_stops and step.action.slots == other.action.slots
