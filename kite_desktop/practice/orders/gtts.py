"""Good-till-triggered orders."""

from collections.abc import Mapping
from datetime import timedelta

from pydantic import Field, PositiveFloat

from kite_desktop.practice.account.state import Account, Ticket
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.orders import rules
from kite_desktop.practice.orders.desk import OrderDesk
from kite_desktop.practice.protocol import Fields, Refusal, Row, decode, read, read_list, stamp

_LEGS = {"single": 1, "two-leg": 2}
_MOST_ACTIVE = 500
_LIFE = timedelta(days=365)
_LISTED_AFTER_END = timedelta(days=7)
_ORDER_FIELDS = {
    *("exchange", "tradingsymbol", "product", "order_type"),
    *("transaction_type", "quantity", "price"),
}


class Condition(Fields):
    """A GTT's instrument, triggers and starting price."""

    exchange: str
    tradingsymbol: str
    trigger_values: list[PositiveFloat]
    last_price: float = Field(gt=0)


class Gtts:
    """The account's GTTs: their upkeep and their firing."""

    def __init__(self, account: Account, market: Market, desk: OrderDesk) -> None:
        self._account = account
        self._market = market
        self._desk = desk

    def listed(self) -> list[Row]:
        """Newest first. Deleted ones can only be fetched by id."""
        return [gtt for gtt in reversed(self._account.gtts.values()) if gtt["status"] != "deleted"]

    def find(self, trigger_id: int) -> Row:
        if gtt := self._account.gtts.get(trigger_id):
            return gtt
        raise Refusal("Invalid trigger ID.")

    def create(self, form: Mapping[str, str], user_id: str) -> Row:
        if len(self._active()) >= _MOST_ACTIVE:
            raise Refusal(f"Maximum of {_MOST_ACTIVE} active GTTs allowed.")
        terms = self._terms(form)
        trigger_id = 100_000 + self._account.next_serial()
        self._account.gtts[trigger_id] = {
            "id": trigger_id,
            "user_id": user_id,
            "parent_trigger": None,
            "created_at": terms["updated_at"],
            "expires_at": stamp(self._market.now + _LIFE),
            "status": "active",
            "meta": {},
            **terms,
        }
        return {"trigger_id": trigger_id}

    def modify(self, trigger_id: int, form: Mapping[str, str]) -> Row:
        """Replaces everything, so a trailing GTT becomes a plain one."""
        gtt = self.find(trigger_id)
        if gtt["status"] != "active":
            raise Refusal(f"A {gtt['status']} trigger cannot be modified.")
        gtt |= self._terms(form)
        return {"trigger_id": trigger_id}

    def delete(self, trigger_id: int) -> Row:
        gtt = self.find(trigger_id)
        if gtt["status"] == "deleted":
            raise Refusal("This trigger was already deleted.")
        self._end(gtt, "deleted")
        return {"trigger_id": trigger_id}

    def fire(self) -> bool:
        """Place the orders whose triggers are met. Returns whether any GTT changed."""
        return sum(self._fire(gtt) for gtt in self._active()) > 0

    def forget_old(self) -> None:
        cutoff = stamp(self._market.now - _LISTED_AFTER_END)
        self._account.gtts = {
            trigger_id: gtt
            for trigger_id, gtt in self._account.gtts.items()
            if gtt["status"] == "active" or gtt["updated_at"] > cutoff
        }

    def _active(self) -> list[Row]:
        return [gtt for gtt in self._account.gtts.values() if gtt["status"] == "active"]

    def _terms(self, form: Mapping[str, str]) -> Row:
        legs = _LEGS.get(form.get("type", ""))
        if not legs:
            raise Refusal("Invalid trigger `type`.")
        condition = read(Condition, decode(form.get("condition", "")))
        tickets = read_list(Ticket, form.get("orders", ""))
        if not len(condition.trigger_values) == len(tickets) == legs:
            raise Refusal("Invalid trigger data: the triggers and orders do not match the type.")
        instrument = self._market.catalog[f"{condition.exchange}:{condition.tradingsymbol}"]
        for ticket in tickets:
            _check_order(instrument, ticket, legs)
        _check_triggers(condition)
        if _met_leg(condition.model_dump(), self._market.last(instrument)) is not None:
            raise Refusal("Trigger already met.")
        return {
            "type": form["type"],
            "updated_at": stamp(self._market.now),
            "condition": condition.model_dump() | {"instrument_token": instrument.token},
            "orders": [_order_row(ticket) for ticket in tickets],
        }

    def _fire(self, gtt: Row) -> bool:
        condition, now = gtt["condition"], stamp(self._market.now)
        instrument_id = f"{condition['exchange']}:{condition['tradingsymbol']}"
        instrument = self._market.catalog.by_id.get(instrument_id)
        if not instrument or now >= gtt["expires_at"]:
            self._end(gtt, "expired")
            return True
        last = self._market.last(instrument)
        if (leg := _met_leg(condition, last)) is None:
            return False
        order = gtt["orders"][leg]
        order["result"] = {
            **{name: order[name] for name in sorted(_ORDER_FIELDS)},
            "account_id": gtt["user_id"],
            "validity": "DAY",
            "meta": f'{{"gtt":{gtt["id"]}}}',
            "timestamp": now,
            "triggered_at": last,
            "order_result": self._desk.attempt(read(Ticket, order)),
        }
        self._end(gtt, "triggered")
        return True

    def _end(self, gtt: Row, status: str) -> None:
        gtt |= {"status": status, "updated_at": stamp(self._market.now)}


def _met_leg(condition: Row, last: float) -> int | None:
    """The `last_price` that came with the condition says which way each trigger faces."""
    for leg, trigger in enumerate(condition["trigger_values"]):
        if last >= trigger if trigger > condition["last_price"] else last <= trigger:
            return leg
    return None


def _check_triggers(condition: Condition) -> None:
    last, triggers = condition.last_price, condition.trigger_values
    gap, wording = (0.09, "0.09") if last < 50 else (last * 0.0025, "0.25%")
    if any(abs(trigger - last) <= gap for trigger in triggers):
        raise Refusal(
            "Trigger price was too close to the last price. "
            f"(difference should be more than {wording})"
        )
    if len(triggers) == 2 and not triggers[0] < last < triggers[1]:
        raise Refusal("Invalid trigger data: triggers must be [lower, upper], around the price.")


def _check_order(instrument: Instrument, ticket: Ticket, legs: int) -> None:
    if ticket.instrument_id != instrument.id:
        raise Refusal("Invalid trigger data: the order is for another instrument.")
    if ticket.product == "MIS":
        raise Refusal("Invalid trigger data: GTTs are not allowed for MIS.")
    protected_market = ticket.order_type == "MARKET" and ticket.market_protection
    if ticket.order_type != "LIMIT" and not protected_market:
        raise Refusal("Invalid trigger data")
    if legs == 2 and ticket.sign > 0 and not instrument.expiry:
        raise Refusal("Two-leg buy GTTs are allowed only for F&O.")
    rules.check_terms(instrument, ticket)
    rules.check_protection(ticket)


def _order_row(ticket: Ticket) -> Row:
    fields = _ORDER_FIELDS | ({"market_protection"} if ticket.market_protection else set())
    return ticket.model_dump(include=fields) | {"result": None}
