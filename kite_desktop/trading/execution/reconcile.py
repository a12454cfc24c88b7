"""Finding in Kite's books what became of a write whose answer never came.

Only evidence settles anything. Finding nothing, or more than one candidate, leaves it unknown.
"""

from datetime import timedelta
from typing import Any

from kite_desktop.base.errors import UserError
from kite_desktop.broker.client import Kite
from kite_desktop.broker.models.alert import Alert
from kite_desktop.broker.models.gtt import Gtt, StoredGtt
from kite_desktop.broker.models.order import ENDED, MARKET_TYPES, Order, is_our_tag, tags_of
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.parsed import required
from kite_desktop.broker.timestamps import parse_timestamp
from kite_desktop.trading.execution.receipts import receipt_for
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.proposals.orders.latest import terms

Receipt = dict[str, Any]

_CLOCK_SLACK = timedelta(minutes=5)
_TIME_ON_ORDER_PAGE = timedelta(minutes=30)


class Books:
    """Kite's lists for one look, each asked for once and only if it is needed."""

    def __init__(self, kite: Kite) -> None:
        self.kite = kite
        self._lists: dict[str, list[Row] | UserError] = {}

    async def rows_for(self, attempt: Attempt) -> list[Row]:
        """Raises a UserError if that list can't be had."""
        name = attempt.operation.partition("_")[2].removesuffix("s")
        if name not in self._lists:
            read = {"order": self.kite.orders, "gtt": self.kite.gtts, "alert": self.kite.alerts}
            try:
                self._lists[name] = await read[name]()
            except UserError as error:
                self._lists[name] = error
        if isinstance(rows := self._lists[name], UserError):
            raise rows
        return rows


def may_mistake(attempt: Attempt, other: Attempt) -> bool:
    """Whether it could take what `other` created for its own."""
    mine, theirs = attempt.write, other.write
    return (
        (attempt.operation, mine.method) == (other.operation, "POST")
        and mine.get("tradingsymbol") == theirs.get("tradingsymbol")
        and (mine.get("tag") == theirs.get("tag") or attempt.state == "handed_over")
    )


def created_id(receipt: Receipt) -> str:
    return str(receipt.get("order_id") or receipt.get("trigger_id") or receipt["alert"]["uuid"])


def candidates(attempt: Attempt, rows: list[Row]) -> list[Receipt]:
    """For a write that creates something, a receipt for each thing that it may have created."""
    if attempt.operation == "place_order":
        found = _orders(attempt, rows)
    elif attempt.operation == "place_gtt":
        sent = Gtt.from_write(attempt.write)
        found = [
            {"trigger_id": row["id"]}
            for row in rows
            if _is_timely(attempt, row.get("created_at"))
            and required(StoredGtt, row).gtt.has_terms_of(sent)
        ]
    else:
        alert = Alert.from_form(dict(attempt.write.fields))
        found = [
            {"alert": row}
            for row in rows
            if _is_timely(attempt, row.get("created_at")) and Alert.from_form(row) == alert
        ]
    return [receipt for receipt in found if created_id(receipt) not in attempt.existing_ids]


def every_slice(attempt: Attempt, rows: list[Row]) -> Receipt | None:
    """For an order with slices in doubt, its receipt once they make up the whole quantity."""
    first = _find(rows, "order_id", attempt.receipt["order_id"])
    receipt = _with_slices(attempt, first, rows) if first else None
    return (
        None if not receipt or any("error" in it for it in receipt.get("children", ())) else receipt
    )


async def confirmation(attempt: Attempt, books: Books) -> Receipt | None:
    """For a write that changes or removes something, its receipt if that has been done."""
    write, rows = attempt.write, await books.rows_for(attempt)
    match attempt.operation:
        case "modify_order":
            is_listed = _find(rows, "order_id", write.target)
            history = await books.kite.order_history(write.target) if is_listed else []
            return {"order_id": write.target} if _shows_modification(attempt, history) else None
        case "cancel_order":
            row = _find(rows, "order_id", write.target)
            exits_cover = attempt.exits_cover_order and row and row["status"] == "COMPLETE"
            is_done = exits_cover or (row and row["status"] == "CANCELLED")
            return {"order_id": write.target} if is_done else None
        case "modify_gtt":
            row = _find(rows, "id", write.target)
            is_done = row and required(StoredGtt, row).gtt.has_terms_of(Gtt.from_write(write))
            return {"trigger_id": int(write.target)} if is_done else None
        case "delete_gtt":
            return {"trigger_id": int(write.target)} if _is_gone(rows, "id", write.target) else None
        case "modify_alert":
            row, sent = _find(rows, "uuid", write.target), Alert.from_form(dict(write.fields))
            now = Alert.from_form(row) if row else None
            is_done = now and now.fields == sent.fields and sent.items in ((), now.items)
            return {"alert": row} if is_done else None
        case _:
            is_done = all(_is_gone(rows, "uuid", uuid) for _, uuid in write.fields)
            return receipt_for(attempt, None) if is_done else None


def too_late(attempt: Attempt, rows: list[Row]) -> str | None:
    """Why a cancellation can no longer have worked: the order ended some other way."""
    if attempt.operation != "cancel_order":
        return None
    row = _find(rows, "order_id", attempt.write.target)
    if row and row["status"] in ENDED - {"CANCELLED"}:
        return f"The order was not cancelled: it is {row['status']}."
    return None


def _orders(attempt: Attempt, rows: list[Row]) -> list[Receipt]:
    # Not by type: a protected MARKET order reads back as LIMIT.
    sent = Order.from_row(dict(attempt.write.fields))
    alike = [
        row
        for row in rows
        if (row.get("exchange"), row.get("tradingsymbol")) == (sent.exchange, sent.tradingsymbol)
        and row.get("transaction_type") == sent.transaction_type
        and not row.get("parent_order_id")
        and not any(tag.startswith("autoslice:") for tag in tags_of(row))
    ]
    timely = [row for row in alike if _is_timely(attempt, row.get("order_timestamp"))]
    # Our own tag is unique, so it is believed even where the clocks disagree.
    found = [row for row in (alike if is_our_tag(sent.tag) else timely) if sent.tag in tags_of(row)]
    if attempt.state == "handed_over" and not found:  # Kite's page may drop or shorten the tag
        alike = [row for row in timely if (sent.tag or "").startswith(row.get("tag") or "")]
        found = [row for row in alike if _has_terms(row, sent)]
    return [_with_slices(attempt, row, rows) for row in found]


def _has_terms(row: Row, sent: Order) -> bool:
    order = Order.from_row(row)
    is_same_size = (order.quantity, order.product) == (sent.quantity, sent.product)
    return is_same_size and sent.limit in (None, order.price)


def _with_slices(attempt: Attempt, first: Row, rows: list[Row]) -> Receipt:
    slices = [row for row in rows if f"autoslice:{first['order_id']}" in tags_of(row)]
    children: list[Receipt] = [{"order_id": row["order_id"]} for row in slices]
    if attempt.write.get("autoslice"):
        wanted = int(dict(attempt.write.fields)["quantity"])
        if (missing := wanted - sum(row["quantity"] for row in [first, *slices])) > 0:
            message = f"No slice was found for {missing} of the quantity."
            children.append({"error": {"message": message}})
    return {"order_id": first["order_id"]} | ({"children": children} if children else {})


def _shows_modification(attempt: Attempt, history: list[Row]) -> bool:
    since = history[attempt.history_length :]
    sent = dict(attempt.write.fields)
    if sent["order_type"] in MARKET_TYPES:
        del sent["order_type"]  # it reads back as a limit
    for name in ("market_protection", "validity_ttl"):
        sent.pop(name, None)  # a history doesn't have them
    return any("MODIF" in row["status"] for row in since) and any(
        sent.items() <= terms(row).items() for row in since
    )


def _is_timely(attempt: Attempt, timestamp: object) -> bool:
    moment, start = parse_timestamp(timestamp), attempt.started_at
    longest = _TIME_ON_ORDER_PAGE if attempt.state == "handed_over" else _CLOCK_SLACK
    return bool(moment and start and start - _CLOCK_SLACK <= moment <= start + longest)


def _find(rows: list[Row], key: str, wanted: str) -> Row | None:
    return next((row for row in rows if str(row.get(key)) == wanted), None)


def _is_gone(rows: list[Row], key: str, wanted: str) -> bool:
    row = _find(rows, key, wanted)
    return row is None or row["status"] == "deleted"
