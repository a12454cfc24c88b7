"""Placing, modifying and deleting a GTT: what is shown, what is sent, and the last look before."""

from dataclasses import dataclass, replace
from typing import ClassVar

from kite_desktop.accounts.account import Account
from kite_desktop.broker.models.gtt import Gtt, StoredGtt
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.parsed import required
from kite_desktop.broker.writes import Fields, Write, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.finance.rupees import price
from kite_desktop.portfolio.pending import in_gtt
from kite_desktop.portfolio.prices import LastPrice, fetch_last_price
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.proposals.base import Action, Operation
from kite_desktop.trading.proposals.gtts import describe
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section

_PATH = "/gtt/triggers"
_SOURCES = {
    "quote": "from Kite's quote",
    "portfolio": "from your portfolio; not live",
    "caller": "unverified: the assistant's figure",
}


@dataclass(frozen=True)
class PlaceGtt(Action):
    operation: ClassVar[Operation] = "place_gtt"

    gtt: Gtt
    last_price: LastPrice
    instrument: Instrument | None
    warnings: tuple[str, ...]

    @property
    def write(self) -> Write:
        return Write("POST", _PATH, self.gtt.fields)

    @property
    def identity(self) -> Write:
        return replace(self.write, fields=replace(self.gtt, last_price=None).fields)

    @property
    def orders(self) -> tuple[Order, ...]:
        return self.gtt.orders

    @property
    def only_one_fires(self) -> bool:
        return True

    @property
    def waits_on_trigger(self) -> bool:
        return True

    def review(self) -> Review:
        order = self.orders[0]
        return Review(
            headline=f"GTT: {describe.action(self.gtt)}",
            subject=describe.in_words(self.gtt),
            tone=wording.tone(order),
            sections=self._sections(before=None),
            warnings=self.warnings,
        )

    async def recheck(self, account: Account) -> list[str]:
        known = [str(row["id"]) for row in await account.kite.gtts()]
        await self._check_direction(account)
        return known

    async def _check_direction(self, account: Account) -> None:
        order = self.orders[0]
        now = await fetch_last_price(account, order.exchange, order.tradingsymbol)
        if now and self.gtt.is_passed_at(now.value):
            reason = f"The price has moved to {price(now.value)}, past the trigger."
            raise ApprovalFailed("parameters_changed", reason)

    def _sections(self, before: Gtt | None, *extra: Line) -> tuple[Section, ...]:
        last = self.last_price
        basis = Line("Price now", price(last.value), note=_SOURCES[last.source])
        return _describe(self.gtt, self.instrument, before, basis, *extra)


@dataclass(frozen=True)
class ModifyGtt(PlaceGtt):
    operation = "modify_gtt"

    trigger_id: int
    before: Gtt

    @property
    def write(self) -> Write:
        return Write("PUT", f"{_PATH}/{self.trigger_id}", self.gtt.fields)

    @property
    def replaces(self) -> tuple[Order, ...]:
        return self.before.orders

    def review(self) -> Review:
        loses_stop = any(it.is_adverse for it in in_gtt(self.before, "")) and not any(
            it.is_adverse for it in in_gtt(self.gtt, "")
        )
        return Review(
            headline=f"Modify GTT: {describe.action(self.gtt)}",
            subject=describe.in_words(self.gtt),
            tone="change",
            sections=self._sections(
                self.before,
                Line("GTT id", str(self.trigger_id)),
                Line("Until now", describe.in_words(self.before)),
            ),
            warnings=self.warnings + (wording.STOP_REMOVED,) * loses_stop,
        )

    async def recheck(self, account: Account) -> list[str]:
        await _check_unchanged(account, self.trigger_id, self.before, "active")
        await self._check_direction(account)
        return []


@dataclass(frozen=True)
class DeleteGtt(Action):
    operation = "delete_gtt"

    trigger_id: int
    gtt: Gtt
    status: str
    instrument: Instrument | None

    @property
    def write(self) -> Write:
        return Write("DELETE", f"{_PATH}/{self.trigger_id}")

    def review(self) -> Review:
        extra = Line("GTT id", str(self.trigger_id)), Line("Status", self.status)
        return Review(
            headline=f"Delete GTT: {describe.action(self.gtt)}",
            subject=f"This will no longer happen: {describe.in_words(self.gtt)}",
            tone="remove",
            sections=_describe(self.gtt, self.instrument, None, *extra),
            warnings=(wording.STOP_REMOVED,)
            * (self.status == "active" and any(it.is_adverse for it in in_gtt(self.gtt, ""))),
        )

    async def recheck(self, account: Account) -> list[str]:
        await _check_unchanged(account, self.trigger_id, self.gtt, self.status)
        return []


async def _check_unchanged(account: Account, trigger_id: int, shown: Gtt, status: str) -> None:
    row = await account.kite.gtt(trigger_id)
    now = required(StoredGtt, row).gtt
    # A trailing GTT's triggers move by themselves.
    is_same = now.orders == shown.orders if "trailing" in now.type else now.has_terms_of(shown)
    if row["status"] != status or not is_same:
        reason = "Since it was shown, the GTT has fired or been changed elsewhere."
        raise ApprovalFailed("parameters_changed", reason)


def _describe(
    gtt: Gtt, instrument: Instrument | None, before: Gtt | None, *extra: Line
) -> tuple[Section, ...]:
    is_same_type = before is not None and before.type == gtt.type
    overview = (
        Line("Instrument", wording.contract(gtt.orders[0], instrument)),
        Line("Triggers", gtt.type, before.type if before and not is_same_type else None),
        *extra,
    )
    titles = ["Order"] if len(gtt.legs) == 1 else ["Lower trigger", "Upper trigger"]
    legs = []
    for position, title in enumerate(titles):
        old = dict(_leg_fields(before, position)) if before and is_same_type else None
        legs.append(
            Section(title, wording.field_lines(_leg_fields(gtt, position), instrument, old))
        )
    return Section("", overview), *legs


def _leg_fields(gtt: Gtt, position: int) -> Fields:
    leg = gtt.legs[position]
    return as_fields(
        trigger_price=leg.trigger,
        transaction_type=leg.order.transaction_type,
        quantity=leg.order.quantity,
        product=leg.order.product,
        order_type=leg.order.order_type,
        price=leg.order.price,
    )
