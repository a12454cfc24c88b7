"""The reading of the account that the last check rests on, and what to do if it fails."""

import asyncio
import contextlib
from collections.abc import Collection

from kite_desktop.base.errors import LoginRequired
from kite_desktop.base.frontend import Frontend, Offer
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.approval.approval import DEADLINE, Approval
from kite_desktop.trading.errors import changed
from kite_desktop.trading.proposals.proposal import Step
from kite_desktop.trading.risk import daily_loss, readings
from kite_desktop.trading.risk.effect import Effect, cannot_be_told, symbol_prefix

_READING_SERVES = 1.0  # seconds
_QUOTE_SERVES = 3.0
_OLD_READING_SERVES_AN_EXIT = 5.0
_WAITS_FOR_POSITIONS = (0.1, 0.2, 0.4, 0.8)


class LastReading:
    def __init__(self, approval: Approval, frontend: Frontend) -> None:
        self.unchecked: set[int] = set()  # the steps that go without one
        self._approval = approval
        self._shown = approval.assessment.shown
        self._reader = approval.assessment.reader
        self._clock = approval.account.clock
        self._frontend = frontend
        self._send_anyway: asyncio.Task[bool] | None = None

    async def refresh(self, position: int, since: float) -> None:
        """Read what the step depends on, unless that has just been done. Raises a UserError."""
        step, effect = self._shown.steps[position], self._shown.effects[position]
        if position in self.unchecked or (position in self._shown.idle and not step.refits):
            return
        vital = readings.vital_parts(step, effect)
        vital |= daily_loss.parts_for(self._approval.account, effect)
        parts = readings.parts_to_check(step, effect) | vital
        if any(self._shown.stops_to_follow(position)) or self._shown.successors(position):
            parts.add(Part.QUOTES)
        times = self._times(parts, since)
        earlier = (self._shown.steps[at] for at in step.after)
        if Part.QUOTES in times and any(it.trades and not it.at_market for it in earlier):
            times[Part.QUOTES] = max(times[Part.QUOTES], since)  # the price moved to fill that
        if readings.only_protects_shares(effect):
            times = await self._sparing_what_is_held(times, since)
        await self._refresh(times, briefly=True)
        if self._may_rewrite_a_trigger(step, effect, times):  # it is worth a longer wait
            await self._reader.refresh(step.action.needs - {Part.QUOTES}, self._recently())
        if not (self._is_checkable(step, vital, times) or self._may_use_old(position, since)):
            if step.refits or effect.only_removes:  # a cancellation waits no longer
                self.unchecked.add(position)
                return
            await self._refresh({part: times[part] for part in vital}, briefly=False)
            if not self._is_checkable(step, vital, times):
                await self._ask_to_go_unchecked(position, self._failure(vital))
                return
        is_lagging = Part.POSITIONS in vital and not await self._positions_catch_up(position)
        if is_lagging and not (step.refits or effect.only_removes):
            await self._ask_to_go_unchecked(position, "Kite's positions lack a recent fill.")

    async def try_again(self, position: int, since: float) -> None:
        """For a step that was to go unchecked before its turn came: Kite may have recovered."""
        if position in self.unchecked:
            step = self._shown.steps[position]
            vital = readings.vital_parts(step, self._shown.effects[position])
            await self._refresh(times := self._times(vital, since), briefly=True)
            if self._is_checkable(step, vital, times):
                self.unchecked.discard(position)

    def check_copy_is_recent(self, step: Step) -> None:
        """Kite replaces a GTT or an alert whole, so an old copy would undo the person's changes."""
        parts = step.action.needs - {Part.QUOTES}
        is_rewritten = step.refits and step.follows and step.action.adds
        if is_rewritten and not all(self._reader.is_fresh(it, self._recently()) for it in parts):
            raise changed(f"It could not be read again, so it was not cut. {self._failure(parts)}")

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

    async def _sparing_what_is_held(
        self, times: dict[Part, float], since: float
    ) -> dict[Part, float]:
        """`times`, but what is held is read once only, until the order book shows a new fill.

        GTTs share Kite's rate limit with reads, so each list read again delays every later stop.
        """
        fewer = times | dict.fromkeys(times.keys() & {Part.POSITIONS, Part.HOLDINGS}, since)
        await self._refresh(fewer, briefly=True)
        return times if self._reader.snapshot.lagging else fewer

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
        await self._reader.snapshot.prepare()

    def _may_rewrite_a_trigger(self, step: Step, effect: Effect, times: dict[Part, float]) -> bool:
        """Whether it cuts down a GTT or an alert, or may now do that instead of deleting it."""
        if not (step.refits and step.follows):
            return False
        ledger, order = self._reader.snapshot.ledger, step.action.replaces[0].order
        is_held = ledger.held(ledger.slot_of(order)) * order.signed_quantity < 0
        is_known = self._reader.is_fresh(Part.POSITIONS, times[Part.POSITIONS])
        return not effect.only_removes or (is_held and is_known)

    def _recently(self) -> float:
        return self._clock.monotonic() - _OLD_READING_SERVES_AN_EXIT

    def _is_checkable(self, step: Step, vital: set[Part], times: dict[Part, float]) -> bool:
        snapshot = self._reader.snapshot
        are_fresh = all(self._reader.is_fresh(part, times[part]) for part in vital)
        return are_fresh and not any(cannot_be_told(it.order, snapshot) for it in step.action.adds)

    def _may_use_old(self, position: int, since: float) -> bool:
        """An exit may go on a recent reading, unless a step before it has changed the account."""
        step, effect = self._shown.steps[position], self._shown.effects[position]
        recent, vital = self._recently(), readings.vital_parts(step, effect)
        times = dict.fromkeys(vital, max(recent, since) if step.after else recent)
        return effect.gets_out and self._is_checkable(step, vital, times)

    async def _positions_catch_up(self, position: int) -> bool:
        """Kite's positions can trail its order book. Only this step's underlying matters."""
        action = self._shown.steps[position].action
        orders = (each.order for each in (*action.adds, *action.replaces))
        names = tuple(symbol_prefix(order, self._reader.snapshot) for order in orders)

        def are_behind() -> bool:
            return any(symbol.startswith(names) for symbol in self._reader.snapshot.lagging)

        for wait in _WAITS_FOR_POSITIONS:
            if are_behind():
                await self._clock.sleep(wait)
                await self._refresh({Part.POSITIONS: self._clock.monotonic()}, briefly=True)
        return not are_behind()

    def _failure(self, vital: Collection[Part]) -> str:
        failures = [why for part, why in self._reader.snapshot.failures.items() if part in vital]
        if lapse := next((it for it in failures if isinstance(it, LoginRequired)), None):
            raise lapse
        return failures[0].reason if failures else "Kite's lists could not be read."

    async def _ask_to_go_unchecked(self, position: int, cause: str) -> None:
        """Only for what may be an exit. The person is asked once for the whole approval."""
        effect = self._shown.effects[position]
        if effect.gets_out or not effect.is_known:
            self._send_anyway = self._send_anyway or asyncio.ensure_future(self._ask(cause))
            if await self._send_anyway:
                self.unchecked.add(position)
                return
        raise changed(f"The account could not be checked again before sending. {cause}")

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
