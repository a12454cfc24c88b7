"""Creating, modifying and deleting alerts. Any that touches an order-placing one needs approval."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar

from kite_desktop.accounts.account import Account
from kite_desktop.base.text import counted
from kite_desktop.broker.models.alert import Alert, as_insertion
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.row import Row
from kite_desktop.broker.writes import Fields, Write
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.proposals.base import Action, Operation
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section

_PATH = "/alerts"
_NO_SECOND_ASKING = "Kite will place these orders when the alert fires, without asking again."


@dataclass(frozen=True)
class StoredAlert:
    uuid: str
    alert: Alert
    status: str
    item_ids: tuple[int, ...]
    attaches_gtts: bool  # a target or stop-loss that Kite sets up once an item's order fills

    @classmethod
    def from_row(cls, row: Row) -> "StoredAlert":
        items = (row.get("basket") or {}).get("items") or ()
        attaches_gtts = any(any((it["params"].get("gtt") or {}).values()) for it in items)
        item_ids = tuple(it["id"] for it in items)
        return cls(row["uuid"], Alert.from_form(row), row["status"], item_ids, attaches_gtts)


@dataclass(frozen=True)
class CreateAlert(Action):
    operation: ClassVar[Operation] = "create_alert"

    alert: Alert
    instruments: tuple[Instrument | None, ...]  # one for each item
    warnings: tuple[str, ...]

    @property
    def write(self) -> Write:
        basket = {"name": "alerts-basket", "type": "alert", "tags": [], "items": self._insertions()}
        return Write("POST", _PATH, self.alert.fields + _basket_field(basket))

    @property
    def orders(self) -> tuple[Order, ...]:
        return self.alert.orders

    @property
    def waits_on_trigger(self) -> bool:
        return True

    @property
    def moves_money(self) -> bool:
        return self.alert.places_orders

    @property
    def confirmation(self) -> tuple[str, int]:
        count = len(self.orders)
        return ("number of orders", count) if count > 1 else super().confirmation

    def review(self) -> Review:
        orders = self.orders
        return Review(
            headline=f"Alert that places {counted(len(orders), 'order')}" if orders else "Alert",
            subject=_sentence(self.alert),
            tone=wording.tone(orders[0]) if len(orders) == 1 else "change",
            sections=(Section("", self._lines(self.alert)), *self._item_sections()),
            warnings=self.warnings + (_NO_SECOND_ASKING,) * bool(orders),
        )

    async def recheck(self, account: Account) -> list[str]:
        return [row["uuid"] for row in await account.kite.alerts()]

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
        items = zip(self.alert.items, self.orders, self.instruments, strict=False)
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
            deletions = [{"type": "delete", "id": item_id} for item_id in self.before.item_ids]
            fields += _basket_field({"items": deletions + self._insertions()})
        return Write("PUT", f"{_PATH}/{self.before.uuid}", fields)

    @property
    def replaces(self) -> tuple[Order, ...]:
        return self.before.alert.orders

    @property
    def moves_money(self) -> bool:
        return self.alert.places_orders or self.before.alert.places_orders

    def review(self) -> Review:
        before = self.before
        is_live = before.status != "disabled"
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
            subject=_sentence(self.alert),
            tone="change",
            sections=(Section("", lines), *self._item_sections()),
            warnings=self.warnings + (_NO_SECOND_ASKING,) * bool(self.orders and is_live),
        )

    async def recheck(self, account: Account) -> list[str]:
        await _check_unchanged(account, (self.before,))
        return []


@dataclass(frozen=True)
class DeleteAlerts(Action):
    operation = "delete_alerts"

    alerts: tuple[StoredAlert, ...]

    @property
    def write(self) -> Write:
        return Write("DELETE", _PATH, tuple(("uuid", each.uuid) for each in self.alerts))

    @property
    def targets(self) -> set[str]:
        return {each.uuid for each in self.alerts}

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

    async def recheck(self, account: Account) -> list[str]:
        await _check_unchanged(account, self.alerts)
        return []


def _sentence(alert: Alert) -> str:
    actions = "; ".join(map(wording.action_with_price, alert.orders))
    return f"When {alert.condition}, {actions or 'notify me'}."


def _basket_field(basket: dict[str, Any]) -> Fields:
    return (("basket", json.dumps(basket)),) if basket["items"] else ()


async def _check_unchanged(account: Account, shown: tuple[StoredAlert, ...]) -> None:
    rows = {row["uuid"]: row for row in await account.kite.alerts()}
    if any(
        each.uuid not in rows or StoredAlert.from_row(rows[each.uuid]) != each for each in shown
    ):
        reason = "Since it was read, an alert has fired or been changed elsewhere."
        raise ApprovalFailed("parameters_changed", reason)
