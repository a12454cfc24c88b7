"""The orders that an alert places. A request holds operations on them, not the list itself."""

from typing import Any, Literal

from kite_desktop.practice.account.state import Account, Ticket
from kite_desktop.practice.market.catalog import Catalog
from kite_desktop.practice.orders import rules
from kite_desktop.practice.protocol import Fields, Refusal, Row, decode, read

_MOST_ITEMS = 20
_DEFAULT_PARAMS: Row = {
    "variety": "regular",
    "validity": "DAY",
    **dict.fromkeys(("validity_ttl", "disclosed_quantity", "price", "trigger_price"), 0),
    **dict.fromkeys(("squareoff", "stoploss", "trailing_stoploss"), 0),
    "gtt": {"target": 0, "stoploss": 0},
    "tags": [],
}


class _Operation(Fields):
    type: Literal["insert", "update", "delete"]
    id: int = 0
    exchange: str = ""
    tradingsymbol: str = ""
    weight: int = 10000
    params: dict[str, Any] | None = None


class _Operations(Fields):
    items: list[_Operation]


def apply(account: Account, catalog: Catalog, items: list[Row], operations: str) -> list[Row]:
    """The items after the operations, which are JSON text. The given list is left alone."""
    by_id = {item["id"]: item for item in items}
    for operation in read(_Operations, decode(operations)).items:
        if operation.type == "insert":
            item = _item(catalog, operation, {"id": 200_000_000 + account.next_serial()})
            by_id[item["id"]] = item
        elif operation.id not in by_id:
            raise Refusal("Invalid basket item `id`.")
        elif operation.type == "update":
            by_id[operation.id] = _item(catalog, operation, by_id[operation.id])
        else:
            del by_id[operation.id]
    if len(by_id) > _MOST_ITEMS:
        raise Refusal(f"A basket holds at most {_MOST_ITEMS} orders.")
    return sorted(by_id.values(), key=lambda item: item["weight"])


def ticket(item: Row) -> Ticket:
    tags = item["params"]["tags"]
    tag = tags[0] if tags and isinstance(tags, list) else ""
    where = {"exchange": item["exchange"], "tradingsymbol": item["tradingsymbol"]}
    return read(Ticket, item["params"] | where | {"tag": tag})


def _item(catalog: Catalog, operation: _Operation, old: Row) -> Row:
    exchange = operation.exchange or old.get("exchange")
    instrument = catalog[f"{exchange}:{operation.tradingsymbol or old.get('tradingsymbol')}"]
    item = {
        "id": old["id"],
        **instrument.names(),
        "weight": operation.weight,
        "params": _DEFAULT_PARAMS | (operation.params or {}),
    }
    rules.check_terms(instrument, ticket(item))
    rules.check_protection(ticket(item))
    return item
