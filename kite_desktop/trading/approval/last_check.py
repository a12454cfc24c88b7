"""The check before each step: its effect is worked out again, from a reading taken after the click.

Each method raises a UserError to hold the step back.
"""

import asyncio
import contextlib
from collections.abc import Collection
from decimal import Decimal

from kite_desktop.base.errors import LoginRequired
from kite_desktop.base.frontend import Frontend, Offer
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Ledger
from kite_desktop.portfolio.pending import Source
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.approval import daily_cap
from kite_desktop.trading.approval.approval import DEADLINE, Approval
from kite_desktop.trading.approval.unlisted_orders import SentWrites
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.risk import daily_loss, limits, readings
from kite_desktop.trading.risk.changes import worsening
from kite_desktop.trading.risk.effect import Effect, cannot_be_told, effect_of, symbol_prefix
from kite_desktop.trading.risk.exposure import cut_to_fit
from kite_desktop.trading.risk.value import ZERO, total

_READING_SERVES = 1.0  # seconds
_QUOTE_SERVES = 3.0
_OLD_READING_SERVES_AN_EXIT = 5.0


class NothingLeft(ApprovalFailed):
    def __init__(self, step: Step) -> None:
        symbol = step.action.adds[0].order.tradingsymbol
        super().__init__(
            "parameters_changed",
            f"It was approved for what was held in {symbol}, but the position or its other exits "
            "have changed, and it would now open a position.",
        )


class LastCheck:
    def __init__(self, approval: Approval, sent: SentWrites, frontend: Frontend) -> None:
        self._approval = approval
        self._shown = approval.assessment.shown
        self._reader = approval.assessment.reader
        self._clock = approval.account.clock
        self._sent = sent
        self._frontend = frontend
        self._unchecked: set[int] = set()  # the steps that go without a reading
        self._send_anyway: asyncio.Task[bool] | None = None
        self._growth = ZERO  # in the value of the steps checked so far

    async def read(self, position: int, since: float) -> None:
        """Read what the step depends on, as of `since` or later."""
        attempt = self._approval.entry.attempts[position]
        await asyncio.gather(
            self._shown.steps[position].action.reread(self._approval.account, attempt),
            *(self.refresh(each, since) for each in (position, *self._cleared_by(position))),
        )

    async def refresh(self, position: int, since: float) -> None:
        """Read again whatever has grown old while the step waited for its turn."""
        step, effect = self._shown.steps[position], self._shown.effects[position]
        vital = readings.vital_parts(step, effect)
        vital |= daily_loss.parts_for(self._approval.account, effect)
        if position in self._unchecked or position in self._shown.idle:
            return
        times = self._times(readings.parts_to_check(step, effect) | vital, since)
        await self._refresh(times, briefly=True)
        if self._is_checkable(step, vital, times):
            return
        # What it depended on has changed the account, so no reading from before that will do.
        recent = max(
            self._clock.monotonic() - _OLD_READING_SERVES_AN_EXIT, since if step.after else 0
        )
        if effect.gets_out and self._is_checkable(step, vital, dict.fromkeys(vital, recent)):
            return
        if effect.orders:  # a cancellation waits no longer
            await self._refresh({part: times[part] for part in vital}, briefly=False)
            if self._is_checkable(step, vital, times):
                return
            await self._go_unchecked_or_not(effect, vital)
        self._unchecked.add(position)

    def judge(self, position: int) -> Step:
        """The step as it may be sent now. Nothing may be awaited between this and the journal."""
        step, snapshot = self._shown.steps[position], self._reader.snapshot
        if position in self._shown.idle:
            raise NothingLeft(step)
        step.action.verify(snapshot)
        checked = None if position in self._unchecked else snapshot
        daily_loss.check(self._approval.account, self._shown.effects[position], checked)
        if position in self._unchecked:
            if step.follows and not all(map(self._is_done, step.after)):
                raise _changed("What it follows did not fill in full, and Kite can't be read.")
            return step
        ledger = self._ledger_for(position)
        step, effect = self._compared(position, ledger)
        if step.follows and effect.unprotects > self._shown.effects[position].unprotects:
            raise _changed("What it protects is still held, so the stop stays.")
        self._look_ahead(self._cleared_by(position), ledger)
        self._count_growth(position, effect)
        return step

    def _compared(self, position: int, ledger: Ledger) -> tuple[Step, Effect]:
        step, snapshot = self._shown.steps[position], self._reader.snapshot
        effect = effect_of(step, ledger, snapshot)
        if position in self._approval.assessment.only_reducing:
            at_most = step.action.quantity - self._unfilled_entries(position, ledger)
            if not effect.only_reduces or at_most < step.action.quantity:
                if not (smaller := cut_to_fit(step, effect, at_most)):
                    raise NothingLeft(step)
                if smaller.action.adds == smaller.action.replaces:
                    raise _changed("No more is held than before, so the stop stays as it is.")
                step, effect = smaller, effect_of(smaller, ledger, snapshot)
        if reason := worsening(self._shown.effects[position], effect):
            raise _changed(reason)
        return step, effect

    def _look_ahead(self, exits: list[int], ledger: Ledger) -> None:
        """A stop is not taken away for exits that would be held back, or leave more than shown."""
        if not self._unchecked.isdisjoint(exits):
            return
        steps, after = self._shown.steps, ledger
        for position in {at for exit in exits for at in steps[exit].after}:
            if self._cleared_by(position, only_stops=False):
                after = effect_of(steps[position], after, self._reader.snapshot).after
        for exit in exits:
            with contextlib.suppress(NothingLeft):  # the position may have closed
                after = after if exit in self._shown.idle else self._compared(exit, after)[1].after
        for slot in {ledger.slot_of(it.order) for exit in exits for it in steps[exit].action.adds}:
            bared = after.unprotected(slot) - ledger.unprotected(slot)
            is_same_side = after.held(slot) * ledger.held(slot) > 0
            if is_same_side and bared > self._shown.unprotected.get(slot, 0):
                raise _changed(
                    f"The account has changed, so {grouped(bared)} {slot.tradingsymbol} would be "
                    "left without a stop."
                )

    def _cleared_by(self, position: int, *, only_stops: bool = True) -> list[int]:
        """The exits for whose sake that step removes or reduces an order."""
        steps = self._shown.steps
        replaced = steps[position].action.replaces
        if steps[position].follows or not any(it.is_stop or not only_stops for it in replaced):
            return []
        return [at for at, step in enumerate(steps) if position in step.after and step.at_market]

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
        ledger.add(self._sent.unlisted(self._approval.account, snapshot))
        # After-market orders can't fill yet, so those ahead of this one are taken as filled.
        for at in range(position):
            source = Source("order", self._approval.entry.attempts[at].receipt.get("order_id", ""))
            if self._is_queued(at, step):
                for each in ledger.pending_in(source):
                    if each.is_on_the_market:
                        ledger.remove([source])
                        ledger.fill(each.order)
        return ledger

    def _is_queued(self, position: int, waiting: Step) -> bool:
        is_accepted = self._approval.entry.attempts[position].state == "accepted"
        return (
            is_accepted and waiting.is_after_market and self._shown.steps[position].is_after_market
        )

    def _is_done(self, position: int) -> bool:
        return self._shown.steps[position].action.is_done(self._approval.entry.attempts[position])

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
        used = store.used_today - approval.counted.get(position, Decimal(0))
        value, added = total([self._shown.opening_value, grown]), total([shown.added_value, growth])
        limits.check_amounts(store.policy, value, added, used)
        to_confirm = total([limits.value_to_confirm(self._shown), grown])
        if limits.needs_typing(store.policy, to_confirm) and not approval.was_typed:
            reason = "Its value has grown past the amount above which it must be typed."
            raise ApprovalFailed("not_confirmed", reason)
        self._growth = grown
        daily_cap.count(approval, position, growth)

    def _times(self, parts: Collection[Part], since: float) -> dict[Part, float]:
        """For each part, the earliest that its reading may have been asked for."""
        now = self._clock.monotonic()

        def earliest(part: Part) -> float:
            if part is Part.QUOTES:
                return now - _QUOTE_SERVES
            is_recent = self._reader.answered_at[part] >= now - _READING_SERVES
            return since if is_recent else max(since, now - _READING_SERVES)

        # The lists are read together, or an order could fill unseen between two of them.
        lists = max((earliest(part) for part in parts if part is not Part.QUOTES), default=since)
        return {part: earliest(part) if part is Part.QUOTES else lists for part in parts}

    async def _refresh(self, times: dict[Part, float], *, briefly: bool) -> None:
        groups = {since: [it for it in times if times[it] == since] for since in times.values()}
        await asyncio.gather(
            *(
                readings.refresh_briefly(self._reader, self._clock, parts, since)
                if briefly
                else self._reader.refresh(parts, since)
                for since, parts in groups.items()
            )
        )

    def _is_checkable(self, step: Step, vital: set[Part], times: dict[Part, float]) -> bool:
        snapshot = self._reader.snapshot
        are_fresh = all(self._reader.is_fresh(part, times[part]) for part in vital)
        orders = [each.order for each in step.action.adds]
        if not are_fresh or any(cannot_be_told(order, snapshot) for order in orders):
            return False
        unseen = self._reader.fills_not_in_positions() if Part.POSITIONS in vital else ()
        names = tuple(symbol_prefix(order, snapshot) for order in orders)
        return not any(symbol.startswith(names) for symbol in unseen)

    async def _go_unchecked_or_not(self, effect: Effect, vital: set[Part]) -> None:
        failures = [why for part, why in self._reader.snapshot.failures.items() if part in vital]
        if lapse := next((it for it in failures if isinstance(it, LoginRequired)), None):
            raise lapse
        cause = failures[0].reason if failures else "Kite's lists could not be read."
        if effect.gets_out or not effect.is_known:
            self._send_anyway = self._send_anyway or asyncio.ensure_future(self._ask(cause))
            if await self._send_anyway:
                return
        raise _changed(f"The account could not be checked again before sending. {cause}")

    async def _ask(self, cause: str) -> bool:
        offer = Offer(
            "Send it without checking?",
            f"'{self._approval.entry.shown.headline}' can't be checked against what you hold now. "
            f"{cause} If the position has closed meanwhile, this would open a new one.",
            "Send anyway",
        )
        with contextlib.suppress(TimeoutError):
            async with self._clock.timeout(DEADLINE):
                return await self._frontend.offer(offer)
        return False


def _are_alike(step: Step, other: Step) -> bool:
    """Whether both are stops on one position."""
    are_stops = all(any(each.is_stop for each in it.action.adds) for it in (step, other))
    return are_stops and step.action.slots == other.action.slots


def _changed(reason: str) -> ApprovalFailed:
    return ApprovalFailed("parameters_changed", reason)
