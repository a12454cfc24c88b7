"""One list of fills from tradebooks that overlap and from our own record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import groupby
from operator import attrgetter

from kite_desktop.catalog.securities import without_series
from kite_desktop.history.fifo import net_day
from kite_desktop.history.fills import RecordedFill
from kite_desktop.history.statement import ID_WIDTH, Fill, Segment

Days = dict[date, dict[str, list[Fill]]]  # by day, then by security, in the order of execution

_DAY, _TRADE_ID = attrgetter("day"), attrgetter("trade_id")
_EXECUTION = attrgetter("time", "trade_id")
_IDENTITY = attrgetter("trade_id", "is_buy", "quantity", "price")
_SEGMENTS: dict[str, Segment] = {
    **dict.fromkeys(("NSE", "BSE"), "shares"),
    **dict.fromkeys(("NFO", "BFO"), "fno"),
    **dict.fromkeys(("CDS", "BCD"), "currency"),
}


def merge_tradebooks(books: Sequence[Sequence[Fill]], names: dict[str, str]) -> Days:
    """`names` gives the security of each symbol. A fill counts once, in however many books."""
    merged: Days = defaultdict(dict)
    for fills in books:
        for day, of_day in groupby(sorted(fills, key=_DAY), _DAY):
            ordered = sorted(of_day, key=_EXECUTION)
            book: defaultdict[str, list[Fill]] = defaultdict(list)
            for fill in ordered:
                book[names[fill.symbol]].append(fill)
            known = merged[day]
            if known or len(set(map(_TRADE_ID, ordered))) < len(ordered):
                known |= {name: _union(known.get(name, []), it) for name, it in book.items()}
            else:
                known |= book
    return merged


def _union(known: list[Fill], more: list[Fill]) -> list[Fill]:
    """Fills that differ only in their ids are separate, so without ids the fuller list wins."""
    fills = known + more
    if not all(map(_TRADE_ID, fills)):
        return max(known, more, key=len)
    return sorted(dict(zip(map(_IDENTITY, fills), fills, strict=True)).values(), key=_EXECUTION)


def unvalued(recorded: Sequence[RecordedFill]) -> set[str]:
    """The instruments that have a fill with no price, or no size of lot."""
    return {it.id for it in recorded if not (it.price and it.multiplier)}


def from_record(
    recorded: Sequence[RecordedFill], imported: set[tuple[date, Segment]], today: date
) -> Iterator[Fill]:
    """An imported day replaces our record of it, since the two may not number fills alike."""
    left_out = unvalued(recorded)
    still_trading: defaultdict[str, list[Fill]] = defaultdict(list)
    for each in recorded:
        fill = _as_fill(each)
        if each.id in left_out or each.quantity <= 0 or (fill.day, fill.segment) in imported:
            continue
        if (fill.day, fill.segment, each.product) == (today, "shares", "MIS"):
            still_trading[each.id].append(fill._replace(series=""))
        else:
            yield fill
    for fills in still_trading.values():
        yield from net_day(fills)[0]  # an intraday position that is still open is no lot


def _as_fill(recorded: RecordedFill) -> Fill:
    exchange, _, symbol = recorded.id.partition(":")
    return Fill(
        day=date.fromisoformat(recorded.day),
        time=time.fromisoformat(recorded.time or "00:00"),
        segment=_SEGMENTS.get(exchange, "commodity"),
        symbol=symbol,
        isin=recorded.isin or "",
        exchange=exchange,
        series=symbol.removeprefix(without_series(symbol)).removeprefix("-"),
        is_buy=recorded.side == "BUY",
        quantity=Decimal(recorded.quantity * (recorded.multiplier or 0)),
        price=recorded.price or Decimal(0),
        trade_id=recorded.trade_id.zfill(ID_WIDTH),
        order_id=recorded.order_id,
    )
