"""Telling the person of a stop that an exit has left behind, or an exit that a stop has."""

from collections import deque
from itertools import chain
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.tasks import Tasks
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import PendingOrder, most_that_can_fill
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.execution.aftermath import is_in_doubt, read_aftermath
from kite_desktop.trading.journal.entry import Attempt, Entry
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.exposure import Exposure

_LISTS = {"order": Part.ORDERS, "gtt": Part.GTTS, "alert": Part.ALERTS}


class _Exit(NamedTuple):
    slot: Slot
    is_buy: bool
    stop_list: Part = Part.ORDERS  # where the stop that was beside it is listed
    resting_ids: frozenset[str] = frozenset()  # its orders, if it is the stop that has filled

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
        self._due: dict[Account, set[_Exit]] = {}  # those that have filled since any reading
        self._being_read: set[Account] = set()
        journal.changed.connect(self._check_what_is_due)

    def watch_resting_exits(self, entry: Entry, shown: Exposure) -> None:
        self._beside_stops.extend((entry.id, it) for it in _resting_beside_stops(shown))

    def look_after_sending(self, account: Account, shown: Exposure) -> None:
        self._tasks.start(self._tell_of_new_triggers(account, shown))

    def look_after_fill(self, account: Account, entry: Entry, attempt: Attempt) -> None:
        for id, filled in self._beside_stops if attempt.filled_quantity else ():
            if filled.slot not in attempt.slots:
                continue
            if id == entry.id:
                self._due.setdefault(account, set()).add(filled)
            elif ids := self._still_resting(account, id, filled.slot):
                self._due.setdefault(account, set()).add(filled._replace(resting_ids=ids))
        self._check_what_is_due()

    async def close(self) -> None:
        self._journal.changed.disconnect(self._check_what_is_due)
        await self._tasks.cancel()

    def _still_resting(self, account: Account, entry_id: str, slot: Slot) -> frozenset[str]:
        """Those of an entry's orders that could open a position there. Shares can't go short."""
        entry = self._journal.open_entries.get(entry_id)
        if slot.is_delivery or not entry or entry.profile != account.name:
            return frozenset()
        orders = (it.orders.items() for it in entry.attempts if slot in it.slots)
        return frozenset(id for id, progress in chain(*orders) if progress.is_live)

    def _check_what_is_due(self, _saved: Entry | None = None) -> None:
        """All of an account's in one reading, which must leave Kite's rate limit to orders."""
        for account in self._due.keys() - self._being_read:
            due = self._due.pop(account)
            if later := {it for it in due if self._has_steps_to_come(account, it.slot)}:
                self._due[account] = later
            if due - later:
                self._being_read.add(account)
                self._tasks.start(self._tell_of_stops_outliving(account, due - later))

    def _has_steps_to_come(self, account: Account, slot: Slot) -> bool:
        """Which may take its stops away. A new stop may wait all day, and is no such step."""
        return any(
            (it.is_waiting or it.state == "sending") and slot in it.slots
            for entry in self._journal.open_entries.values()
            if (entry.profile, entry.decision) == (account.name, "approved")
            for it in entry.attempts
            if not (entry.is_standing_by and it.write.method == "POST")
        )

    async def _tell_of_stops_outliving(self, account: Account, filled: set[_Exit]) -> None:
        has_shares = any(it.slot.is_delivery for it in filled)
        try:
            snapshot = await read_aftermath(account, with_holdings=has_shares)
        finally:
            self._being_read.discard(account)
        settled = filled - self._due.get(account, set())  # more of the others has filled meanwhile
        told = {
            ("An exit was left behind", _exit_outliving(it, snapshot))
            if it.resting_ids
            else ("A stop was left behind", _stops_outliving(it, snapshot))
            for it in settled
        }
        for title, body in sorted(told):
            if body:
                self._frontend.notify(Notice(title, body))
        self._check_what_is_due()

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
    """Its exits that may fill later, and leave a stop for more than is held."""
    return {
        _Exit(each.slot, each.order.is_buy, _LISTS[stop.source.kind])
        for step, effect in zip(shown.steps, shown.effects, strict=True)
        for each in effect.orders
        if step.trades and not step.at_market
        for stop in shown.snapshot.ledger.stops(each.slot)
        if stop.order.is_buy == each.order.is_buy
    }


def _stops_outliving(filled: _Exit, snapshot: Snapshot | None) -> str:
    """Where that exit leaves stops on its side for more than is held."""
    symbol = filled.slot.tradingsymbol
    danger = "be refused when needed" if filled.slot.is_delivery else "open a new position"
    unread = (
        f"{symbol} could not be read after its exit filled. A stop that is still live could "
        f"{danger}: look in Kite."
    )
    if not snapshot:
        return unread
    stopped = most_that_can_fill(it for it in filled.beside(snapshot.ledger) if it.is_adverse)
    if stopped and (is_in_doubt(symbol, snapshot) or snapshot.ledger.doubted(filled.slot)):
        return unread
    if stopped > filled.room_in(snapshot.ledger):
        held = wording.position(snapshot.ledger.held(filled.slot))
        return (
            f"You now hold: {symbol} {held}, with stops to {'buy' if filled.is_buy else 'sell'} "
            f"{grouped(stopped)}. They could {danger}, so cancel or reduce them."
        )
    return "" if snapshot.has(Part.ORDERS, filled.stop_list) else unread


def _exit_outliving(resting: _Exit, snapshot: Snapshot | None) -> str:
    """Where another order's fill leaves that exit resting for more than is held."""
    symbol = resting.slot.tradingsymbol
    if not (snapshot and snapshot.has(Part.ORDERS)) or is_in_doubt(symbol, snapshot):
        return (
            f"{symbol} could not be read after a fill. Its resting exit could open a new "
            "position: look in Kite."
        )
    own = (it for it in resting.beside(snapshot.ledger) if it.source.id in resting.resting_ids)
    quantity = most_that_can_fill(it for it in own if it.is_on_the_market)
    if quantity <= resting.room_in(snapshot.ledger):
        return ""
    return (
        f"You now hold: {symbol} {wording.position(snapshot.ledger.held(resting.slot))}, with an "
        f"order to {'buy' if resting.is_buy else 'sell'} {grouped(quantity)} still resting. It "
        "could open a new position, so cancel or reduce it."
    )
