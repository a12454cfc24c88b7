"""Creating, modifying and deleting alerts. Any that touches an order-placing one needs approval."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar

from kite_desktop.base.text import counted
from kite_desktop.broker.models.alert import Alert, StoredAlert, as_insertion
from kite_desktop.broker.models.receipts import AlertReceipt
from kite_desktop.broker.writes import Fields, Write
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.portfolio.pending import PendingOrder, Source, as_order, in_alert
from kite_desktop.portfolio.snapshot import Part, Snapshot
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import Attempt, Receipt
from kite_desktop.trading.proposals.action import NEW, Action, Finding
from kite_desktop.trading.proposals.kite_lists import KiteLists, is_timely
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section

_PATH = "/alerts"
_NO_SECOND_ASKING = "Kite will place these orders when the alert fires, without asking again."


@dataclass(frozen=True)
class CreateAlert(Action):
    operation: ClassVar[str] = "create_alert"
    part = Part.ALERTS

    alert: Alert
    instruments: tuple[Instrument | None, ...]  # one for each item
    warnings: tuple[str, ...]

    @property
    def write(self) -> Write:
        basket = {"name": "alerts-basket", "type": "alert", "tags": [], "items": self._insertions()}
        return Write("POST", _PATH, self.alert.fields + _basket_field(basket))

    @property
    def adds(self) -> tuple[PendingOrder, ...]:
        return in_alert(self.alert, NEW)

    def fields_of(self, number: int) -> Fields:
        return self.alert.items[number]

    @property
    def instrument_ids(self) -> list[str]:
        watched = self.alert.condition.operands if self.alert.orders else []
        return [*super().instrument_ids, *(each.instrument_id for each in watched)]

    @property
    def moves_money(self) -> bool:
        return self.alert.places_orders

    def adds_at(self, snapshot: Snapshot) -> tuple[PendingOrder, ...]:
        """If its condition holds already, Kite places its orders at once."""
        if self._is_enabled and self.alert.condition.is_met(snapshot.value_of):
            return tuple(as_order(order, NEW) for order in self.alert.orders)
        return self.adds

    def may_trade_at_once(self, snapshot: Snapshot) -> bool:
        return self._is_enabled and self.alert.condition.is_met(snapshot.value_of) is None

    def review(self) -> Review:
        orders = self.alert.orders
        return Review(
            headline=f"Alert that places {counted(len(orders), 'order')}"
            if orders
            else f"Alert when {self.alert.condition}",
            subject=_subject(self.alert),
            tone=wording.tone(orders[0]) if len(orders) == 1 else "change",
            sections=(Section("", self._lines(self.alert)), *self._item_sections()),
            warnings=self.warnings + (_NO_SECOND_ASKING,) * bool(orders),
        )

    @property
    def needs(self) -> frozenset[Part]:
        return frozenset({Part.ALERTS, Part.QUOTES} if self.alert.orders else {Part.ALERTS})

    def existing_ids(self, snapshot: Snapshot) -> list[str]:
        return [row.uuid for row in snapshot.alerts or ()]

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        return {"alert": AlertReceipt.model_validate(reply).model_dump() | reply}

    @classmethod
    def created_id(cls, receipt: Receipt) -> str | None:
        return str(receipt["alert"]["uuid"])

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        sent = Alert.from_form(dict(attempt.write.fields))
        rows = [row for row in await lists.alerts() if cls._is_result(attempt, sent, row)]
        return Finding(tuple({"alert": row.raw} for row in rows))

    @classmethod
    def _is_result(cls, attempt: Attempt, sent: Alert, row: StoredAlert) -> bool:
        return is_timely(attempt, row.created_at) and row.alert == sent

    @property
    def _is_enabled(self) -> bool:
        return True

    def _insertions(self) -> list[dict[str, Any]]:
        return [as_insertion(item, weight) for weight, item in enumerate(self.alert.items, 1)]

    def _lines(self, before: Alert) -> tuple[Line, ...]:
        def line(label: str, new: str, old: str) -> Line:
            return Line(label, new, old if old != new else None)

        return (
            line("Name", self.alert.name, before.name),
            line("Kind", self.alert.type, before.type),
            line("Condition", str(self.alert.condition), str(before.condition)),
        )

    def _item_sections(self) -> list[Section]:
        items = zip(self.alert.items, self.alert.orders, self.instruments, strict=False)
        return [
            Section(
                f"Order {number}: {wording.action(order)}",
                (
                    Line("Instrument", wording.contract(order, instrument)),
                    *wording.field_lines(item, instrument),
                ),
            )
            for number, (item, order, instrument) in enumerate(items, 1)
        ]


@dataclass(frozen=True)
class ModifyAlert(CreateAlert):
    operation = "modify_alert"

    before: StoredAlert

    @property
    def write(self) -> Write:
        fields = self.alert.fields
        if self.before.status == "disabled":
            fields += (("status", "disabled"),)  # or Kite enables it again
        if self.alert.places_orders and self.alert.items != self.before.alert.items:
            # Kite reads a modified basket as operations, so insertions alone would add orders.
            deletions = [{"type": "delete", "id": item.id} for item in self.before.items or ()]
            fields += _basket_field({"items": deletions + self._insertions()})
        return Write("PUT", f"{_PATH}/{self.before.uuid}", fields)

    @property
    def adds(self) -> tuple[PendingOrder, ...]:
        return in_alert(self.alert, self.before.uuid)

    @property
    def replaces(self) -> tuple[PendingOrder, ...]:
        return in_alert(self.before.alert, self.before.uuid)

    @property
    def targets(self) -> frozenset[Source]:
        return frozenset({Source("alert", self.before.uuid)})

    @property
    def rearms(self) -> bool:
        """A new condition can set off orders that would never have gone."""
        return self.alert.condition != self.before.alert.condition

    @property
    def moves_money(self) -> bool:
        return self.alert.places_orders or self.before.alert.places_orders

    def review(self) -> Review:
        before = self.before
        is_live = self._is_enabled
        lines = (
            *self._lines(before.alert),
            Line("Status", before.status if is_live else "disabled, and stays so"),
            Line("Alert id", before.uuid),
            Line("Until now", _sentence(before.alert)),
        )
        return Review(
            headline="Modify an alert that places orders"
            if self.moves_money
            else "Modify an alert",
            subject=_subject(self.alert),
            tone="change",
            sections=(Section("", lines), *self._item_sections()),
            warnings=self.warnings + (_NO_SECOND_ASKING,) * bool(self.alert.orders and is_live),
        )

    def verify(self, snapshot: Snapshot) -> None:
        _check_unchanged(snapshot, self.before)

    def existing_ids(self, snapshot: Snapshot) -> list[str]:
        return []

    @classmethod
    def created_id(cls, receipt: Receipt) -> None:
        return None

    @classmethod
    def _is_result(cls, attempt: Attempt, sent: Alert, row: StoredAlert) -> bool:
        has_terms = row.alert.fields == sent.fields and sent.items in ((), row.alert.items)
        return row.uuid == attempt.write.target and has_terms

    @property
    def _is_enabled(self) -> bool:
        return self.before.status != "disabled"


@dataclass(frozen=True)
class DeleteAlerts(Action):
    operation = "delete_alerts"
    part = Part.ALERTS

    alerts: tuple[StoredAlert, ...]

    @property
    def write(self) -> Write:
        return Write("DELETE", _PATH, tuple(("uuid", each.uuid) for each in self.alerts))

    @property
    def replaces(self) -> tuple[PendingOrder, ...]:
        live = (each for each in self.alerts if each.status == "enabled")
        return tuple(order for each in live for order in in_alert(each.alert, each.uuid))

    @property
    def targets(self) -> frozenset[Source]:
        return frozenset(Source("alert", each.uuid) for each in self.alerts)

    @property
    def moves_money(self) -> bool:
        return any(each.alert.places_orders for each in self.alerts)

    def review(self) -> Review:
        sections = tuple(
            Section(
                f"Alert {number}: {each.alert.name}",
                (
                    Line("Does", _sentence(each.alert)),
                    Line("Status", each.status),
                    Line("Alert id", each.uuid),
                ),
            )
            for number, each in enumerate(self.alerts, 1)
        )
        count = sum(len(each.alert.orders) for each in self.alerts)
        return Review(
            headline=f"Delete {counted(len(self.alerts), 'alert')}",
            subject=f"{counted(count, 'order')} waiting on a condition will no longer be placed."
            if count
            else "No orders depend on this.",
            tone="remove",
            sections=sections,
        )

    @property
    def needs(self) -> frozenset[Part]:
        return frozenset({Part.ALERTS})

    def verify(self, snapshot: Snapshot) -> None:
        for each in self.alerts:
            _check_unchanged(snapshot, each)

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        uuids = [uuid for _, uuid in attempt.write.fields]
        return {"success": True, "deleted_uuids": uuids, "deleted_count": len(uuids)}

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        alerts = await lists.alerts()
        listed = {row.uuid for row in alerts if row.status != "deleted"}
        are_gone = all(
            uuid not in listed and alerts.proves_absent("uuid", uuid)
            for _, uuid in attempt.write.fields
        )
        return Finding((cls.receipt(attempt, None),) if are_gone else ())


def _sentence(alert: Alert) -> str:
    actions = "; ".join(map(wording.action_with_price, alert.orders))
    return f"When {alert.condition}, {actions or 'notify me'}."


def _subject(alert: Alert) -> str:
    """Several orders are shown as a table."""
    if len(alert.orders) < 2:
        return _sentence(alert)
    return f"When {alert.condition}, Kite places the orders below."


def _basket_field(basket: dict[str, Any]) -> Fields:
    return (("basket", json.dumps(basket)),) if basket["items"] else ()


def _check_unchanged(snapshot: Snapshot, shown: StoredAlert) -> None:
    if now := snapshot.alert(shown.uuid):
        is_changed = (now.status, now.alert, now.items) != (shown.status, shown.alert, shown.items)
    else:
        is_changed = bool(snapshot.alerts and snapshot.alerts.proves_absent("uuid", shown.uuid))
    if is_changed:
        reason = "Since it was read, an alert has fired or been changed elsewhere."
        raise ApprovalFailed("parameters_changed", reason)
