"""From a caller's arguments to an alert proposal."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import orjson
from pydantic import Field, StringConstraints, ValidationError

from kite_desktop.accounts.account import Account
from kite_desktop.arguments.types import (
    LOWER,
    Arguments,
    Exchange,
    Identifier,
    Number,
    Symbol,
    Text,
    describe_faults,
)
from kite_desktop.base import advice
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.alert import Alert, StoredAlert, item_fields
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.parsed import required
from kite_desktop.broker.writes import Fields
from kite_desktop.catalog.instrument import split_id
from kite_desktop.trading.proposals.alerts.actions import (
    CreateAlert,
    DeleteAlerts,
    ModifyAlert,
)
from kite_desktop.trading.proposals.orders.requests import OrderRequest, normalise_order
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.validation import Validator

_MOST_ITEMS = 20
_BASKET_FORM = (
    '{"items": [{"exchange": "NSE", "tradingsymbol": "INFY", "params": {"transaction_type": "BUY", '
    '"quantity": 1, "product": "CNC", "order_type": "LIMIT", "price": 1500}}]}'
)
_RIGHT_SIDES = {
    "constant": ("rhs_constant",),
    "instrument": ("rhs_exchange", "rhs_tradingsymbol", "rhs_attribute"),
}
_UNSUPPORTED = ("tag", "autoslice", "iceberg_legs", "iceberg_quantity", "auction_number")

AlertType = Annotated[Literal["simple", "ato"], LOWER]
Attribute = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z]{1,40}$")]
Operator = Literal["<=", ">=", "<", ">", "=="]
RightSide = Annotated[Literal["constant", "instrument"], LOWER]


class _Optional(Arguments):
    rhs_constant: Number | None = None
    rhs_exchange: Exchange | None = None
    rhs_tradingsymbol: Symbol | None = None
    rhs_attribute: Attribute | None = None
    basket: str | None = Field(
        None, max_length=50_000, description=f"For ato, JSON text with every order: {_BASKET_FORM}"
    )


class CreateAlertRequest(_Optional):
    name: Text
    alert_type: AlertType = Field(description="simple notifies; ato places the basket's orders")
    lhs_exchange: Exchange
    lhs_tradingsymbol: Symbol
    lhs_attribute: Attribute = Field(description="Such as LastTradedPrice")
    operator: Operator
    rhs_type: RightSide


class ModifyAlertRequest(_Optional):
    uuids: Annotated[list[Identifier], Field(min_length=1, max_length=1)]
    name: Text | None = None
    alert_type: AlertType | None = None
    lhs_exchange: Exchange | None = None
    lhs_tradingsymbol: Symbol | None = None
    lhs_attribute: Attribute | None = None
    operator: Operator | None = None
    rhs_type: RightSide | None = None


class DeleteAlertsRequest(Arguments):
    uuids: Annotated[list[Identifier], Field(min_length=1, max_length=100)]


async def propose_alert(account: Account, request: CreateAlertRequest) -> Proposal:
    return Proposal.of(
        _normalise(request, None, Validator(await account.catalog.lookup_when_ready()))
    )


async def propose_alert_change(account: Account, request: ModifyAlertRequest) -> Proposal:
    """Kite wants the whole condition, so whatever is omitted is sent again as it stands."""
    (before,) = await _stored(account, request.uuids)
    if before.alert.places_orders and not before.alert.items:
        raise InvalidInput(
            f"Kite did not list the orders of alert {before.uuid}, so a change to it can't be "
            f"shown.",
            advice.CHANGE_IT_IN_KITE,
            "Nothing was sent.",
        )
    new = _normalise(request, before.alert, Validator(await account.catalog.lookup_when_ready()))
    if new.alert == before.alert:
        raise InvalidInput(f"Alert {before.uuid} already has those terms. Nothing was sent.")
    if before.attaches_gtts and new.alert.places_orders and new.alert.items != before.alert.items:
        raise InvalidInput(
            f"The orders of alert {before.uuid} have a stop-loss or target attached, which "
            f"changing them here would lose.",
            advice.CHANGE_IT_IN_KITE,
            "Nothing was sent.",
        )
    return Proposal.of(ModifyAlert(new.alert, new.instruments, new.warnings, before))


async def propose_alert_deletion(account: Account, request: DeleteAlertsRequest) -> Proposal:
    return Proposal.of(DeleteAlerts(await _stored(account, sorted(set(request.uuids)))))


async def find_alerts(account: Account, uuids: list[str]) -> list[Row]:
    rows = {row.get("uuid"): row for row in await account.kite.alerts()}
    if missing := [uuid for uuid in uuids if uuid not in rows]:
        raise InvalidInput(f"There is no alert {', '.join(missing)}. List them with mode 'get'.")
    return [rows[uuid] for uuid in uuids]


async def _stored(account: Account, uuids: list[str]) -> tuple[StoredAlert, ...]:
    alerts = tuple(required(StoredAlert, row) for row in await find_alerts(account, uuids))
    if deleted := [each.uuid for each in alerts if each.status == "deleted"]:
        raise InvalidInput(f"Alert {', '.join(deleted)} has been deleted. Nothing was sent.")
    return alerts


def _normalise(request: _Optional, before: Alert | None, validator: Validator) -> CreateAlert:
    given = {name: value for name, value in request if value is not None}
    row: dict[str, Any] = dict(before.fields if before else ()) | given | {"basket": None}
    row["type"] = given.get("alert_type") or row["type"]
    is_constant = row["rhs_type"] == "constant"
    for kind, names in _RIGHT_SIDES.items():
        for name in names:
            if kind == row["rhs_type"]:
                validator.require(name in row, f"{name}: rhs_type {kind} needs one")
            else:
                validator.require(not given.get(name), f"{name}: only for rhs_type {kind}")
    validator.finish()
    for side in ["lhs"] if is_constant else ["lhs", "rhs"]:
        if given.keys() & {f"{side}_exchange", f"{side}_tradingsymbol"}:
            _spell_as_kite_does(row, side, validator)

    alert = Alert.from_form(row)
    if alert.places_orders:
        kept = before.items if before and before.places_orders else ()
        alert = replace(alert, items=_items(request.basket, validator) if request.basket else kept)
        validator.require(alert.items, f"basket: an ato alert needs one, such as {_BASKET_FORM}")
    else:
        validator.require(not request.basket, "basket: only an ato alert takes one")
    instruments = tuple(
        validator.listings.find(it.exchange, it.tradingsymbol) for it in alert.orders
    )
    return CreateAlert(alert, instruments, validator.finish())


def _spell_as_kite_does(row: dict[str, Any], side: str, validator: Validator) -> None:
    exchange, symbol = row[f"{side}_exchange"], row[f"{side}_tradingsymbol"]
    if (index := validator.listings.index) and (
        canonical := index.quote_id(f"{exchange}:{symbol}")
    ):
        exchange, symbol = split_id(canonical)
    if instrument := validator.listed(exchange, symbol):
        row[f"{side}_exchange"] = "INDICES" if instrument.is_index else instrument.exchange
        row[f"{side}_tradingsymbol"] = instrument.tradingsymbol


def _items(basket: str, validator: Validator) -> tuple[Fields, ...]:
    """The basket is the whole list of orders as it should be, never a list of edits."""
    try:
        items = orjson.loads(basket)["items"]
        arguments = [_as_order_arguments(item) for item in items]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InvalidInput(
            f"Invalid arguments: basket: give every order, as JSON text such as {_BASKET_FORM}."
        ) from None
    if len(arguments) > _MOST_ITEMS:
        raise InvalidInput(f"Invalid arguments: basket: at most {_MOST_ITEMS} items.")
    normalised = []
    for number, each in enumerate(arguments, 1):
        with validator.part(f"basket item {number}") as part:
            for name in _UNSUPPORTED:
                part.require(name not in each, f"{name}: not for an alert's order")
            try:
                order = normalise_order(OrderRequest.model_validate(each), part, "alert")
                normalised.append(item_fields({"params": dict(order.fields)}))
            except ValidationError as error:
                part.faults += describe_faults(error)
    return tuple(normalised)


def _as_order_arguments(item: dict[str, Any]) -> dict[str, Any]:
    if item.get("type", "insert") != "insert":
        raise ValueError("an edit")
    # Kite's own form spells "doesn't apply" as 0, [] or {"target": 0, "stoploss": 0}.
    parameters = {
        name: value
        for name, value in item["params"].items()
        if (any(value.values()) if isinstance(value, dict) else value)
    }
    return parameters | {"exchange": item["exchange"], "tradingsymbol": item["tradingsymbol"]}
