"""The day's orders with their fills, and GTTs with their distance from the price."""

import contextlib
from collections import Counter
from dataclasses import replace
from typing import Any

from kite_desktop.base.slices import in_slices
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.gtt import GttOrder, StoredGtt
from kite_desktop.broker.models.order_status import OrderStatus, Phase
from kite_desktop.broker.models.quote import parse_quotes
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.quotes import Detail
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.insights.figures import price
from kite_desktop.portfolio.reader import read_snapshot
from kite_desktop.portfolio.snapshot import LastPrice, Part, Snapshot
from kite_desktop.server.call import Call
from kite_desktop.server.tools.views.naming import named
from kite_desktop.server.tools.views.tables import Table, change_percent, dotted, gaps

# Any other phase is an open order's.
_ENDINGS = {Phase.CANCELLED: "cancelled", Phase.FILLED: "complete", Phase.REJECTED: "rejected"}


class OrdersTable(Table):
    columns = ("symbol", "time", "price", "filled_percent", "status")


class GttTable(Table):
    columns = ("symbol", "last_price", "distance", "status")


async def orders(call: Call, table: OrdersTable) -> dict[str, Any]:
    listing, lookup = await call.account.parsed.orders(), call.account.catalog.lookup()
    # Kite lists the oldest first and times orders to the second, so this settles ties.
    rows = [_order(row, lookup) async for row in in_slices(reversed(listing.rows))]
    counts = Counter(row["state"] for row in rows)
    totals = {state: counts[state] for state in ("open", *_ENDINGS.values())}
    return table.page(rows, "-time") | {"totals": totals, "missing": gaps(orders=listing)}


async def gtts(call: Call, table: GttTable) -> dict[str, Any]:
    listing, lookup = await call.account.parsed.gtts(), call.account.catalog.lookup()
    prices = await _last_prices(call, [gtt.instrument_id for gtt in listing if gtt.is_active])
    sources = {last.source for last in prices.values()}
    source = "portfolio" if "portfolio" in sources else "quote" if sources else None
    rows = [_gtt(gtt, prices.get(gtt.instrument_id), lookup) async for gtt in in_slices(listing)]
    counts = Counter(row["state"] for row in rows)
    unpriced = (row for row in rows if row["state"] == "active" and row["distance"] is None)
    distances = [row["distance"] for row in rows if row["distance"] is not None]
    totals = {
        **{state: counts[state] for state in ("active", "triggered", "inactive")},
        "nearest_percent": min(distances, default=None),
        "unpriced": [*dict.fromkeys(row.get("label", row["symbol"]) for row in unpriced)],
    }
    about = {"totals": totals, "price_source": source, "missing": gaps(gtt=listing)}
    return table.page(rows, "distance") | about


def _order(row: OrderStatus, lookup: InstrumentLookup) -> Row:
    quantity, filled = row.quantity, row.filled_quantity
    return {
        **named(lookup, row.instrument_id),
        "remarks": dotted(row.product, row.order_type),
        "order_id": row.order_id,
        "tag": row.tag,
        "time": row.order_timestamp and f"{row.order_timestamp:%Y-%m-%d %H:%M:%S}",
        "side": row.transaction_type,
        "product": row.product,
        "order_type": row.order_type,
        "price": price(row.price),
        "trigger_price": price(row.trigger_price),
        "average_price": price(row.average_price),
        "quantity": quantity,
        "filled": filled,
        "filled_percent": 100 * filled / quantity if quantity and filled is not None else None,
        "status": row.status,
        "state": _ENDINGS.get(row.phase, "open"),
        "status_message": row.status_message,
    }


def _gtt(gtt: StoredGtt, last: LastPrice | None, lookup: InstrumentLookup) -> Row:
    """Its condition has a last price too, but that dates from when it was made."""
    last_price = last.value if last and gtt.is_active else None
    legs: list[Row] = [
        {
            "trigger": price(leg.trigger),
            "distance_percent": change_percent(last_price, leg.trigger),
            "side": order.transaction_type,
            "quantity": order.quantity,
            "price": price(order.price),
            "result": _result(order),
        }
        for leg, order in zip(gtt.legs, gtt.orders, strict=False)
    ]
    distances = [abs(it) for leg in legs if (it := leg["distance_percent"]) is not None]
    return {
        **named(lookup, gtt.instrument_id),
        "remarks": gtt.gtt.type.capitalize(),
        "trigger_id": gtt.id,
        "type": gtt.gtt.type,
        "status": gtt.status,
        "state": gtt.status if gtt.status in ("active", "triggered") else "inactive",
        "status_message": dotted(*map(_outcome, gtt.orders)),
        "side": gtt.orders[0].transaction_type,
        "last_price": price(last_price),
        "distance": min(distances, default=None),
        "legs": legs,
    }


def _result(order: GttOrder) -> Row | None:
    details = {"order_id": order.order_id, "rejection_reason": order.rejection_reason}
    return {"status": order.result, **details} if order.result else None


def _outcome(order: GttOrder) -> str | None:
    outcome = "Order sent" if order.result == "success" else "Order failed"
    return dotted(outcome, order.rejection_reason) if order.result else None


async def _last_prices(call: Call, ids: list[str]) -> dict[str, LastPrice]:
    """The portfolio is read only if some have no quote. GTTs are worth showing with no prices."""
    account, excluded, quotes = call.account, call.client.excluded, {}
    if "market" not in excluded:
        with contextlib.suppress(KiteError):  # the free plan has no quotes
            quotes = await parse_quotes(await account.quotes.get(ids, Detail.LTP, call.client))
    snapshot = Snapshot(account.catalog.lookup(), quotes=quotes)
    if "portfolio" not in excluded and not all(map(snapshot.last_price, ids)):
        portfolio = await read_snapshot(account, Part.POSITIONS, Part.HOLDINGS)
        snapshot = snapshot if portfolio.failures else replace(portfolio, quotes=quotes)
    return {id: last for id in ids if (last := snapshot.last_price(id))}
