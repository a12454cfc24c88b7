"""What a reading of the account lacks, so that nothing is called absent that was only unread."""

from collections.abc import Iterable
from typing import Any, TypeGuard

from kite_desktop.base.text import counted, plain
from kite_desktop.broker.models.row import Listing, R, symbol_of
from kite_desktop.catalog.securities import security_key, without_series
from kite_desktop.portfolio.snapshot import Part, Snapshot

_MOST_NAMED = 5


def was_listed(listing: Listing[R] | None) -> TypeGuard[Listing[R]]:
    """Whether Kite sent a list, even an empty one."""
    return listing is not None and not listing.is_null


def unreadable_symbols(listing: Listing[Any] | None) -> list[str]:
    rows = listing.unreadable if listing else ()
    return [plain(symbol_of(row) or "unnamed", 40) for row in rows]


def gap_in(listing: Listing[Any]) -> str | None:
    """In words for anyone. None if it is complete."""
    if listing.is_null:
        return "Kite sent no list, so it is not known whether there are any."
    if not (symbols := unreadable_symbols(listing)):
        return None
    named = ", ".join(symbols[:_MOST_NAMED]) + ", …" * (len(symbols) > _MOST_NAMED)
    return f"Kite sent {counted(len(symbols), 'row')} that could not be read ({named})."


def gaps_in(snapshot: Snapshot) -> dict[str, str]:
    """By part, for the lists that were read."""
    lists = {part.value: it for part in Part if isinstance(it := getattr(snapshot, part), Listing)}
    return {name: gap for name, listing in lists.items() if (gap := gap_in(listing))}


def all_known_about(tradingsymbol: str, listings: Iterable[Listing[Any] | None]) -> bool:
    """Whether every row that those lists have on that security was read."""
    incomplete = [it for it in listings if not (it and it.is_complete)]
    if not incomplete:
        return True
    names = {without_series(tradingsymbol), security_key(tradingsymbol)}
    return all(it and not any(map(it.may_hide, names)) for it in incomplete)
