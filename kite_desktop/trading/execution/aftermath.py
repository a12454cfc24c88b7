"""What an account is left with in the instruments that an approval touched, in words."""

import contextlib
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import most_that_can_fill
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.review import wording
from kite_desktop.trading.risk.exposure import Exposure

_TIMEOUT = 5.0
_MOST_NAMED = 4
_UNREAD = "What you hold now could not be read: look in Kite."


class Exit(NamedTuple):
    slot: Slot
    is_buy: bool


async def what_is_left(account: Account, entry: Entry) -> str:
    # What went wrong first, and then the shorts, since only a few can be named.
    attempts = sorted(entry.attempts, key=lambda attempt: not attempt.went_wrong)
    if not (touched := [Slot(*slot) for attempt in attempts for slot in attempt.slots]):
        return ""
    snapshot = await _read(account, any(slot.is_delivery for slot in touched))
    if not snapshot:
        return _UNREAD
    slots = list(dict.fromkeys(snapshot.ledger.canonical(slot) for slot in touched))
    slots.sort(key=lambda slot: (snapshot.ledger.held(slot) >= 0, not snapshot.ledger.held(slot)))
    named = [_in_words(slot, snapshot) for slot in slots[:_MOST_NAMED]]
    more = f"; and {len(slots) - _MOST_NAMED} more" if len(slots) > _MOST_NAMED else ""
    return f"You now hold: {'; '.join(named)}{more}."


async def stops_set_since(account: Account, shown: Exposure) -> str | None:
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


def resting_beside_stops(shown: Exposure) -> set[Exit]:
    """Its exits that may fill later, and leave a stop to open a new position."""
    return {
        Exit(each.slot, each.order.is_buy)
        for step, effect in zip(shown.steps, shown.effects, strict=True)
        for each in effect.orders
        if step.trades and not (step.at_market or each.slot.is_delivery)
        for stop in shown.snapshot.ledger.stops(each.slot)
        if stop.order.is_buy == each.order.is_buy
    }


async def stops_outliving(account: Account, filled: Exit) -> str | None:
    """Where that exit leaves stops on its side for more than is held."""
    slot, is_buy = filled
    snapshot = await _read(account, with_holdings=False)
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


async def _read(account: Account, with_holdings: bool) -> Snapshot | None:
    vital = [Part.POSITIONS, *[Part.HOLDINGS] * with_holdings]
    with contextlib.suppress(UserError, TimeoutError):
        async with account.clock.timeout(_TIMEOUT):
            if await account.current_login():
                snapshot = await read_snapshot(account, *vital, Part.ORDERS, Part.GTTS)
                return snapshot if snapshot.has(*vital) else None
    return None


def _in_words(slot: Slot, snapshot: Snapshot) -> str:
    ledger, symbol = snapshot.ledger, slot.tradingsymbol
    lists = (snapshot.positions, snapshot.holdings)
    if any(listing and listing.may_hide(symbol) for listing in lists):
        return f"{symbol} unknown"
    held = f"{symbol} {wording.position(ledger.held(slot))}"
    return held + (_about_stops(slot, ledger) if snapshot.has(Part.ORDERS, Part.GTTS) else "")


def _about_stops(slot: Slot, ledger: Ledger) -> str:
    held, bare = abs(ledger.held(slot)), ledger.unprotected(slot)
    if not held:
        is_left_behind = any(each.is_adverse for each in ledger.pending(slot))
        return ", but a stop for it is still live" if is_left_behind else ""
    if (stopped := most_that_can_fill(ledger.stops(slot))) > held:
        return f", with stops for {grouped(stopped)}"
    return "" if not bare else ", no stop" if bare == held else f", {grouped(bare)} with no stop"
