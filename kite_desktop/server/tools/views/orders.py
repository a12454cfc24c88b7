"""The day's orders with their fills, and GTTs with their distance from the price."""

from collections import Counter
from typing import Any

from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.order import ENDED, instrument_id
from kite_desktop.broker.models.row import Row
from kite_desktop.portfolio.prices import LastPrice, Source, fetch_last_prices
from kite_desktop.server.call import Call
from kite_desktop.server.tools.views.tables import Table, change_percent, price

_TOOL_BEHIND: dict[Source, str] = {"quote": "market", "portfolio": "portfolio"}


class OrdersTable(Table):
    columns = ("symbol", "time", "price", "filled_percent", "status")


class GttTable(Table):
    columns = ("symbol", "last_price", "distance", "status")


async def orders(call: Call, table: OrdersTable) -> dict[str, Any]:
    # Kite lists the oldest first and times orders to the second, so this settles ties.
    rows = list(map(_order, reversed(await call.kite.orders())))
    counts = Counter(row["status"] if row["status"] in ENDED else "OPEN" for row in rows)
    totals = {status.lower(): counts[status] for status in ("OPEN", *sorted(ENDED))}
    return table.page(rows, "-time") | {"totals": totals}


async def gtts(call: Call, table: GttTable) -> dict[str, Any]:
    listed = await call.kite.gtts()
    active = [gtt["condition"] for gtt in listed if gtt["status"] == "active"]
    prices = await _last_prices(call, active)
    sources = {last.source for last in prices.values()}
    source = "portfolio" if "portfolio" in sources else "quote" if sources else None
    rows = [_gtt(gtt, prices) for gtt in listed]
    counts = Counter(row["status"] for row in rows)
    distances = [row["distance"] for row in rows if row["distance"] is not None]
    totals = {
        "active": counts["active"],
        "triggered": counts["triggered"],
        "inactive": len(rows) - counts["active"] - counts["triggered"],
        "nearest_percent": min(distances, default=None),
    }
    return table.page(rows, "distance") | {"totals": totals, "price_source": source}


def _order(row: Row) -> Row:
    quantity, filled = row.get("quantity"), row.get("filled_quantity")
    return {
        "id": instrument_id(row),
        "symbol": row["tradingsymbol"],
        "order_id": row["order_id"],
        "tag": row.get("tag"),
        "time": row.get("order_timestamp") or None,
        "side": row.get("transaction_type"),
        "product": row.get("product"),
        "order_type": row.get("order_type"),
        "price": price(row, "price"),
        "trigger_price": price(row, "trigger_price"),
        "average_price": price(row, "average_price"),
        "quantity": quantity,
        "filled": filled,
        "filled_percent": 100 * filled / quantity if quantity and filled is not None else None,
        "status": row.get("status"),
        "status_message": row.get("status_message"),
    }


def _gtt(gtt: Row, prices: dict[str, LastPrice]) -> Row:
    condition = gtt["condition"]
    # The condition has a last_price too, but that dates from when the GTT was made.
    found = prices.get(instrument_id(condition)) if gtt["status"] == "active" else None
    last = float(found.value) if found else None
    legs = [
        {
            "trigger": trigger,
            "distance_percent": change_percent(last, trigger),
            "side": order.get("transaction_type"),
            "quantity": order.get("quantity"),
            "price": price(order, "price"),
            "result": (order.get("result") or {}).get("order_result"),
        }
        for trigger, order in zip(condition["trigger_values"], gtt["orders"], strict=False)
    ]
    distances = [abs(it) for leg in legs if (it := leg["distance_percent"]) is not None]
    return {
        "id": instrument_id(condition),
        "symbol": condition["tradingsymbol"],
        "trigger_id": gtt["id"],
        "type": gtt.get("type"),
        "status": gtt["status"],
        "side": legs[0]["side"] if legs else None,
        "last_price": last,
        "distance": min(distances, default=None),
        "legs": legs,
    }


async def _last_prices(call: Call, instruments: list[Row]) -> dict[str, LastPrice]:
    allowed = [source for source, tool in _TOOL_BEHIND.items() if tool not in call.client.excluded]
    try:
        return await fetch_last_prices(call.account, instruments, call.client, allowed)
    except KiteError:
        return {}  # the GTTs are worth showing without their distances
