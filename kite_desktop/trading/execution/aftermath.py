"""What an account is left with in the instruments that an approval touched, in words."""

import contextlib

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.finance.rupees import grouped
from kite_desktop.portfolio.ledger import Ledger, Slot
from kite_desktop.portfolio.pending import most_that_can_fill
from kite_desktop.portfolio.reader import SnapshotReader
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.review import wording

_TIMEOUT = 5.0
_MOST_NAMED = 4
_UNREAD = "What you hold now could not be read: look in Kite."


async def what_is_left(account: Account, entry: Entry) -> str:
    # What went wrong first, and then the shorts, since only a few can be named.
    attempts = sorted(entry.attempts, key=lambda attempt: not attempt.went_wrong)
    if not (touched := [Slot(*slot) for attempt in attempts for slot in attempt.slots]):
        return ""
    snapshot = await read_aftermath(account, with_holdings=any(it.is_delivery for it in touched))
    if not snapshot:
        return _UNREAD
    slots = list(dict.fromkeys(snapshot.ledger.canonical(slot) for slot in touched))
    slots.sort(key=lambda slot: (snapshot.ledger.held(slot) >= 0, not snapshot.ledger.held(slot)))
    named = [_in_words(slot, snapshot) for slot in slots[:_MOST_NAMED]]
    more = f"; and {len(slots) - _MOST_NAMED} more" if len(slots) > _MOST_NAMED else ""
    return f"You now hold: {'; '.join(named)}{more}."


async def read_aftermath(account: Account, *, with_holdings: bool = False) -> Snapshot | None:
    """With whichever lists of stops come in time. None if what is held does not."""
    vital, reader = [Part.POSITIONS, *[Part.HOLDINGS] * with_holdings], SnapshotReader(account)
    with contextlib.suppress(UserError, TimeoutError):
        async with account.clock.timeout(_TIMEOUT):
            if await account.current_login():
                await reader.read_once([*vital, Part.ORDERS, Part.GTTS, Part.ALERTS])
    return reader.snapshot if reader.snapshot.has(*vital) else None


def is_in_doubt(symbol: str, snapshot: Snapshot) -> bool:
    """Whether what is held of it may be hidden in a bad row, or may not count a fill yet."""
    lists = (snapshot.positions, snapshot.holdings)
    return symbol in snapshot.lagging or any(it and it.may_hide(symbol) for it in lists)


def _in_words(slot: Slot, snapshot: Snapshot) -> str:
    ledger, symbol = snapshot.ledger, slot.tradingsymbol
    if is_in_doubt(symbol, snapshot):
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
