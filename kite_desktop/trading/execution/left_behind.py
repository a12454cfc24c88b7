"""Telling the person of stops that an exit has left behind, which could open a new position."""

import contextlib
from collections import deque
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.tasks import Tasks
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Slot
from kite_desktop.portfolio.pending import most_that_can_fill
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.execution.aftermath import read_aftermath
from kite_desktop.trading.journal.entry import Attempt, Entry
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.exposure import Exposure


class _Exit(NamedTuple):
    slot: Slot
    is_buy: bool


class StopsLeftBehind:
    """An exit misses a GTT that is set at the last moment, and leaves its stop if it rests."""

    def __init__(self, frontend: Frontend) -> None:
        self._frontend = frontend
        self._tasks = Tasks()
        self._beside_stops: deque[tuple[str, _Exit]] = deque(maxlen=1000)  # with their entries' ids
        self._being_checked: set[tuple[str, _Exit]] = set()  # with their profiles

    def look_after_sending(self, account: Account, entry: Entry, shown: Exposure) -> None:
        self._tasks.start(self._tell_of_new_gtts(account, shown))
        self._beside_stops.extend((entry.id, it) for it in _resting_beside_stops(shown))
        for attempt in entry.attempts:
            self.look_after_fill(account, entry, attempt)  # it may have filled already

    def look_after_fill(self, account: Account, entry: Entry, attempt: Attempt) -> None:
        """Slices that fill together share one reading, and one notice."""
        for id, filled in self._beside_stops if attempt.filled_quantity else ():
            is_its_exit = id == entry.id and filled.slot in attempt.slots
            if is_its_exit and (account.name, filled) not in self._being_checked:
                self._being_checked.add((account.name, filled))
                self._tasks.start(self._tell_of_stops_outliving(account, filled))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _tell_of_new_gtts(self, account: Account, shown: Exposure) -> None:
        if left := await _stops_set_since(account, shown):
            self._frontend.notify(Notice("A GTT was left behind", left))

    async def _tell_of_stops_outliving(self, account: Account, filled: _Exit) -> None:
        try:
            if left := await _stops_outliving(account, filled):
                self._frontend.notify(Notice("A stop was left behind", left))
        finally:
            self._being_checked.discard((account.name, filled))


async def _stops_set_since(account: Account, shown: Exposure) -> str | None:
    """The GTTs, unknown to the dialog, that could reopen what its exits close."""
    exits = {
        each.slot: each.order.is_buy
        for step, effect in zip(shown.steps, shown.effects, strict=True)
        for each in effect.orders
        if step.at_market and each.room and not each.slot.is_delivery
    }
    if not (exits and shown.snapshot.has(Part.GTTS)):
        return None
    with contextlib.suppress(UserError):
        snapshot = await read_snapshot(account, Part.GTTS)
        known = {each.source for each in shown.snapshot.pending}
        own = {each.order.instrument_id for each in shown.orders if each.pending.trigger}
        symbols = {
            each.order.tradingsymbol
            for each in snapshot.pending
            if each.source not in known and each.order.instrument_id not in own
            if exits.get(snapshot.ledger.slot_of(each.order)) is each.order.is_buy
        }
        if symbols:
            return (
                f"A GTT on {', '.join(sorted(symbols))} was set after the exit was shown. Once the "
                "exit has filled, it could open a new position: look at it in Kite."
            )
    return None


def _resting_beside_stops(shown: Exposure) -> set[_Exit]:
    """Its exits that may fill later, and leave a stop to open a new position."""
    return {
        _Exit(each.slot, each.order.is_buy)
        for step, effect in zip(shown.steps, shown.effects, strict=True)
        for each in effect.orders
        if step.trades and not (step.at_market or each.slot.is_delivery)
        for stop in shown.snapshot.ledger.stops(each.slot)
        if stop.order.is_buy == each.order.is_buy
    }


async def _stops_outliving(account: Account, filled: _Exit) -> str | None:
    """Where that exit leaves stops on its side for more than is held."""
    slot, is_buy = filled
    snapshot = await read_aftermath(account, with_holdings=False)
    unread = (
        f"{slot.tradingsymbol} could not be read after its exit filled. A stop that is still live "
        "could open a new position: look in Kite."
    )
    if not snapshot or (snapshot.positions and snapshot.positions.may_hide(slot.tradingsymbol)):
        return unread
    held, pending = snapshot.ledger.held(slot), snapshot.ledger.pending(slot)
    stopped = most_that_can_fill(
        it for it in pending if it.is_adverse and it.order.is_buy == is_buy
    )
    if stopped > max(-held if is_buy else held, 0):
        return (
            f"You now hold: {slot.tradingsymbol} {wording.position(held)}, with stops to "
            f"{'buy' if is_buy else 'sell'} {grouped(stopped)}. They could open a new position, so "
            "cancel or reduce them."
        )
    return None if snapshot.has(Part.ORDERS, Part.GTTS) else unread
