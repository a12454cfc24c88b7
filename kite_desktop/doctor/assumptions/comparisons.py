"""Our figures and expectations against Kite's replies.

Each comparison gives the particulars of where they differ, for the person's eyes only. It gives
None if the account has nothing to compare.
"""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from kite_desktop.base.text import counted
from kite_desktop.broker import vocabulary
from kite_desktop.broker.models.holding import Holding, HoldingsSummary
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Row
from kite_desktop.doctor.assumptions.reading import Reading
from kite_desktop.finance.rupees import grouped, rupees
from kite_desktop.portfolio import pnl
from kite_desktop.portfolio.shares import Shares
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.portfolio.sums import Rupees, Scope
from kite_desktop.portfolio.valuation import value_shares

Differences = list[str] | None
Comparison = Callable[[Reading], Differences]

# Shares of the value. Holdings and their summary are two replies, and prices move between them.
_PRICE_DRIFT = Decimal("0.002")
_ROUNDING = Decimal("0.0001")


def unreadable_rows(reading: Reading) -> Differences:
    counts = {name: len(it.unreadable) for name, it in reading.replies.items()}
    return [f"{name}: {counted(count, 'row')}" for name, count in counts.items() if count]


def null_lists(reading: Reading) -> Differences:
    return [name for name, listing in reading.replies.items() if listing.is_null]


def absent_fields(*replies: str) -> Comparison:
    def compare(reading: Reading) -> Differences:
        has_rows = any(map(reading.raw_rows, replies))
        return _by_reply(reading, replies, vocabulary.absent_fields) if has_rows else None

    return compare


def unknown_fields(reading: Reading) -> Differences:
    return _by_reply(reading, reading.replies, vocabulary.unknown_fields)


def unknown_words(*replies: str) -> Comparison:
    return lambda reading: _by_reply(reading, replies, vocabulary.unknown_words)


def holdings_total(name: str, needs: Scope = Scope.ALL) -> Comparison:
    """Kite's summary has no purchases of today, and nobody knows what it does with a gap."""

    def compare(reading: Reading) -> Differences:
        snapshot = Snapshot(reading.lookup, holdings=reading.replies.get("holdings"))
        totals = value_shares(snapshot).totals
        summary = next(iter(reading.rows("holdings_summary", HoldingsSummary)), None)
        has_gaps = any(it.scope in (needs, Scope.ALL) for it in totals.left_out)
        if has_gaps or not (totals.count and summary) or getattr(summary, name) is None:
            return None
        slack = (totals.value or 0) * (_ROUNDING if name == "invested" else _PRICE_DRIFT)
        return _difference("", getattr(totals, name), getattr(summary, name), slack)

    return compare


def holding_quantities(reading: Reading) -> Differences:
    """What a holding opened with is what is left of it, plus today's sales."""
    rows = [it for it in reading.rows("holdings", Holding) if it.states_opening_quantity]
    differences = [
        f"{row.tradingsymbol} opened with {grouped(row.opening_quantity)}, but its parts come to "
        f"{grouped(row.paid_for + row.used_quantity)}"
        for row in rows
        if row.opening_quantity != row.paid_for + row.used_quantity
    ]
    differences += [
        f"{share.tradingsymbol} does not show the {grouped(sold)} sold today"
        for share in Shares(rows, reading.rows("positions", Position), reading.lookup)
        if share.holding and (sold := share.sold_from_holding("CNC")) > share.holding.used_quantity
    ]
    return differences if rows else None


def position_pnl(reading: Reading) -> Differences:
    return _by_position(reading, lambda row: (pnl.position_pnl(row), row.reported_pnl))


def position_day_pnl(reading: Reading) -> Differences:
    return _by_position(reading, lambda row: (pnl.position_day_pnl(row), row.reported_day_pnl))


def multipliers(reading: Reading) -> Differences:
    pairs = [
        (row.tradingsymbol, row.multiplier, listed)
        for row in reading.rows("positions", Position)
        if row.multiplier and (listed := reading.lookup.multiplier(row.exchange, row.tradingsymbol))
    ]
    differences = [
        f"{symbol} has {grouped(held)} in positions and {grouped(listed)} in the instrument list"
        for symbol, held, listed in pairs
        if held != listed
    ]
    return differences if pairs else None


def _by_reply(
    reading: Reading, replies: Iterable[str], find: Callable[[str, Sequence[Row]], list[str]]
) -> list[str]:
    found = {name: find(name, reading.raw_rows(name)) for name in replies}
    return [f"{name}: {', '.join(items)}" for name, items in found.items() if items]


def _by_position(
    reading: Reading, figures: Callable[[Position], tuple[Rupees, Rupees]]
) -> Differences:
    results = [
        _difference(f"{row.tradingsymbol}: ", *figures(row), abs(value) * _ROUNDING)
        for row in reading.rows("positions", Position)
        if not row.is_delivery and (value := pnl.position_value(row)) is not None
    ]
    compared = [it for it in results if it is not None]
    return [each for it in compared for each in it] if compared else None


def _difference(label: str, ours: Rupees, kites: Rupees, slack: Decimal) -> Differences:
    if ours is None or kites is None:
        return None
    differs = abs(ours - kites) > 1 + slack
    return [f"{label}{rupees(ours)} here, {rupees(kites)} at Kite"] if differs else []
