"""Telling the person of stops that an exit has left behind, which could open a new position."""

from collections import deque
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.tasks import Tasks
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import PendingOrder, most_that_can_fill
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part
from kite_desktop.trading.execution.aftermath import read_aftermath
from kite_desktop.trading.journal.entry import Attempt, Entry
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.exposure import Exposure


class _Exit(NamedTuple):
    slot: Slot
    is_buy: bool

    def beside(self, ledger: Ledger) -> list[PendingOrder]:
        """What is pending on its side."""
        return [it for it in ledger.pending(self.slot) if it.order.is_buy == self.is_buy]

    def room_in(self, ledger: Ledger) -> int:
        """How much more could be traded on its side before that opens a position."""
        held = ledger.held(self.slot)
        return max(-held if self.is_buy else held, 0)


class StopsLeftBehind:
    """An exit misses a trigger that is set at the last moment, and leaves its stop if it rests."""

    def __init__(self, journal: Journal, frontend: Frontend) -> None:
        self._journal = journal
        self._frontend = frontend
        self._tasks = Tasks()
        self._beside_stops: deque[tuple[str, _Exit]] = deque(maxlen=1000)  # with their entries' ids
        self._due: set[tuple[Account, _Exit]] = set()  # those that have filled since any reading
        self._being_checked: set[tuple[Account, _Exit]] = set()
        journal.changed.connect(self._check_what_is_due)

    def watch_resting_exits(self, entry: Entry, shown: Exposure) -> None:
        self._beside_stops.extend((entry.id, it) for it in _resting_beside_stops(shown))

    def look_after_sending(self, account: Account, shown: Exposure) -> None:
        self._tasks.start(self._tell_of_new_triggers(account, shown))

    def look_after_fill(self, account: Account, entry: Entry, attempt: Attempt) -> None:
        """Slices that fill together share one notice."""
        for id, filled in self._beside_stops if attempt.filled_quantity else ():
            if id == entry.id and filled.slot in attempt.slots:
                self._due.add((account, filled))
        self._check_what_is_due()

    async def close(self) -> None:
        self._journal.changed.disconnect(self._check_what_is_due)
        await self._tasks.cancel()

    def _check_what_is_due(self, _saved: Entry | None = None) -> None:
        for account, filled in self._due - self._being_checked:
            if not self._has_steps_to_come(account, filled.slot):
                self._being_checked.add((account, filled))
                self._tasks.start(self._tell_of_stops_outliving(account, filled))

    def _has_steps_to_come(self, account: Account, slot: Slot) -> bool:
        """Which may take its stops away. A new stop may wait all day, and is no such step."""
        return any(
            (it.is_waiting or it.state == "sending") and slot in it.slots
            for entry in self._journal.open_entries.values()
            if (entry.profile, entry.decision) == (account.name, "approved")
            for it in entry.attempts
            if not (entry.is_standing_by and it.write.method == "POST")
        )

    async def _tell_of_stops_outliving(self, account: Account, filled: _Exit) -> None:
        self._due.discard((account, filled))
        try:
            left = await _stops_outliving(account, filled)
        finally:
            self._being_checked.discard((account, filled))
        if (account, filled) in self._due:  # more has filled, so that reading is out of date
            self._check_what_is_due()
        elif left:
            self._frontend.notify(Notice("A stop was left behind", left))

    async def _tell_of_new_triggers(self, account: Account, shown: Exposure) -> None:
        if symbols := await _with_triggers_set_since(account, shown):
            body = (
                f"A GTT or an alert on {', '.join(symbols)} was set after the exit was shown. Once "
                "the exit has filled, it could open a new position: look at it in Kite."
            )
            self._frontend.notify(Notice("A trigger was left behind", body))


async def _with_triggers_set_since(account: Account, shown: Exposure) -> list[str]:
    """The symbols where one that the dialog did not know of could reopen what its exits close."""
    exits = {
        _Exit(each.slot, each.order.is_buy)
        for step, effect in zip(shown.steps, shown.effects, strict=True)
        for each in effect.orders
        if step.at_market and each.room and not each.slot.is_delivery
    }
    parts = [it for it in (Part.GTTS, Part.ALERTS) if shown.snapshot.has(it)]
    if not (exits and parts):
        return []
    try:
        now = (await read_snapshot(account, *parts)).ledger
    except UserError:
        return []
    known, symbols = {each.source for each in shown.snapshot.pending}, set()
    for it in exits:
        triggers = it.beside(now)
        foreseen = (each for each in it.beside(shown.after) if each.source.kind != "order")
        allowed = max(it.room_in(shown.after), most_that_can_fill(foreseen))
        is_any_new = any(each.source not in known for each in triggers)
        if is_any_new and most_that_can_fill(triggers) > allowed:
            symbols.add(it.slot.tradingsymbol)
    return sorted(symbols)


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
    if slot.tradingsymbol in snapshot.lagging:
        return unread
    held = snapshot.ledger.held(slot)
    stopped = most_that_can_fill(it for it in filled.beside(snapshot.ledger) if it.is_adverse)
    if stopped > filled.room_in(snapshot.ledger):
        return (
            f"You now hold: {slot.tradingsymbol} {wording.position(held)}, with stops to "
            f"{'buy' if is_buy else 'sell'} {grouped(stopped)}. They could open a new position, so "
            "cancel or reduce them."
        )
    return None if snapshot.has(Part.ORDERS, Part.GTTS, Part.ALERTS) else unread
