"""Placing, modifying and deleting a GTT."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from kite_desktop.broker.models.gtt import Gtt, StoredGtt
from kite_desktop.broker.models.receipts import GttReceipt
from kite_desktop.broker.models.row import Listing
from kite_desktop.broker.writes import Write
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.finance.rupees import price
from kite_desktop.portfolio.pending import PendingOrder, Source, in_gtt
from kite_desktop.portfolio.snapshot import LastPrice, Part, Snapshot
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import Attempt, Receipt
from kite_desktop.trading.proposals.action import NEW, Action, Finding
from kite_desktop.trading.proposals.gtts import describe
from kite_desktop.trading.proposals.kite_lists import KiteLists, is_timely
from kite_desktop.trading.review import wording
from kite_desktop.trading.review.review import Line, Review, Section

_PATH = "/gtt/triggers"


class _GttAction(Action):
    part = Part.GTTS

    @classmethod
    def receipt(cls, attempt: Attempt, reply: Any) -> Receipt:
        return GttReceipt.model_validate(reply).model_dump()


@dataclass(frozen=True)
class PlaceGtt(_GttAction):
    operation: ClassVar[str] = "place_gtt"

    gtt: Gtt
    last_price: LastPrice
    instrument: Instrument | None
    warnings: tuple[str, ...]

    @property
    def write(self) -> Write:
        return Write("POST", _PATH, self.gtt.fields)

    @property
    def adds(self) -> tuple[PendingOrder, ...]:
        return in_gtt(self.gtt, NEW)

    def review(self) -> Review:
        return Review(
            headline=f"GTT: {describe.action(self.gtt)}",
            subject=describe.in_words(self.gtt),
            tone=wording.tone(self.gtt.orders[0]),
            sections=self._sections(before=None),
            warnings=self.warnings,
        )

    def shrunk_to(self, quantity: int) -> Self:
        return replace(self, gtt=self.gtt.for_at_most(quantity))

    @property
    def needs(self) -> frozenset[Part]:
        return frozenset({Part.GTTS, Part.QUOTES})

    def verify(self, snapshot: Snapshot) -> None:
        # Kite would take it, and fire it on a move the other way.
        now = snapshot.last_price(self.gtt.orders[0].instrument_id)
        if now and self.gtt.is_passed_at(now.value):
            reason = f"The price has moved to {price(now.value)}, past the trigger."
            raise ApprovalFailed("parameters_changed", reason)

    def existing_ids(self, snapshot: Snapshot) -> list[str]:
        symbol = self.gtt.orders[0].instrument_id
        return [str(row.id) for row in (snapshot.gtts or Listing()).having(instrument_id=[symbol])]

    @classmethod
    def identity(cls, write: Write) -> Write:
        return replace(write, fields=replace(Gtt.from_write(write), last_price=None).fields)

    @classmethod
    def created_id(cls, receipt: Receipt) -> str | None:
        return str(receipt["trigger_id"])

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        sent = Gtt.from_write(attempt.write)
        alike = [row for row in await lists.gtts() if row.gtt.has_terms_of(sent)]
        return Finding(
            tuple({"trigger_id": row.id} for row in alike if cls._may_be_its_own(attempt, row))
        )

    @classmethod
    def may_mistake(cls, attempt: Attempt, other: Attempt) -> bool:
        return attempt.write.get("orders") == other.write.get("orders")

    @classmethod
    def _may_be_its_own(cls, attempt: Attempt, row: StoredGtt) -> bool:
        return is_timely(attempt, row.created_at)

    def _sections(self, before: Gtt | None, *extra: Line) -> tuple[Section, ...]:
        value, source = self.last_price
        basis = Line("Price now", price(value), note=wording.PRICE_SOURCES[source])
        return describe.sections(self.gtt, self.instrument, before, basis, *extra)


@dataclass(frozen=True)
class ModifyGtt(PlaceGtt):
    operation = "modify_gtt"

    before: StoredGtt

    @property
    def write(self) -> Write:
        return Write("PUT", f"{_PATH}/{self.before.id}", self.gtt.fields)

    @property
    def adds(self) -> tuple[PendingOrder, ...]:
        return in_gtt(self.gtt, str(self.before.id))

    @property
    def replaces(self) -> tuple[PendingOrder, ...]:
        return in_gtt(self.before.gtt, str(self.before.id), self.last_price.value)

    def review(self) -> Review:
        return Review(
            headline=f"Change {self.before.condition.tradingsymbol} GTT: "
            + describe.change(self.before.gtt, self.gtt),
            subject=describe.in_words(self.gtt),
            tone="change",
            sections=self._sections(
                self.before.gtt,
                Line("GTT id", str(self.before.id)),
                Line("Until now", describe.in_words(self.before.gtt)),
            ),
            warnings=self.warnings,
        )

    def verify(self, snapshot: Snapshot) -> None:
        _check_unchanged(snapshot, self.before)
        super().verify(snapshot)

    def existing_ids(self, snapshot: Snapshot) -> list[str]:
        return []

    @classmethod
    def created_id(cls, receipt: Receipt) -> None:
        return None

    @classmethod
    def _may_be_its_own(cls, attempt: Attempt, row: StoredGtt) -> bool:
        return str(row.id) == attempt.write.target


@dataclass(frozen=True)
class DeleteGtt(_GttAction):
    operation = "delete_gtt"

    trigger_id: int
    stored: StoredGtt | None = None  # None if Kite could not show it, which must not stop this
    instrument: Instrument | None = None

    @classmethod
    def of(cls, row: StoredGtt, lookup: InstrumentLookup) -> Self:
        return cls(row.id, row, lookup.find(row.condition.exchange, row.condition.tradingsymbol))

    @property
    def write(self) -> Write:
        return Write("DELETE", f"{_PATH}/{self.trigger_id}")

    @property
    def replaces(self) -> tuple[PendingOrder, ...]:
        stored = self.stored
        return in_gtt(stored.gtt, str(stored.id)) if stored and stored.is_active else ()

    @property
    def targets(self) -> frozenset[Source]:
        return frozenset({Source("gtt", str(self.trigger_id))})

    def review(self) -> Review:
        named = Line("GTT id", str(self.trigger_id))
        if not (stored := self.stored):
            return Review(
                headline=f"Delete GTT {self.trigger_id}",
                subject="Kite could not show this GTT just now.",
                tone="remove",
                sections=(Section("", (named,)),),
                warnings=("Its terms are unknown, so it may be a stop-loss.",),
            )
        status = Line("Status", stored.status)
        return Review(
            headline=f"Delete GTT: {describe.action(stored.gtt)}",
            subject=f"This will no longer happen: {describe.in_words(stored.gtt)}",
            tone="remove",
            sections=describe.sections(stored.gtt, self.instrument, None, named, status),
        )

    @property
    def needs(self) -> frozenset[Part]:
        return frozenset({Part.GTTS} if self.stored else ())

    def verify(self, snapshot: Snapshot) -> None:
        if self.stored:
            _check_unchanged(snapshot, self.stored)

    @classmethod
    async def find(cls, attempt: Attempt, lists: KiteLists) -> Finding:
        trigger_id, gtts = int(attempt.write.target), await lists.gtts()
        is_listed = any(row.id == trigger_id and row.status != "deleted" for row in gtts)
        is_gone = not is_listed and gtts.proves_absent("id", trigger_id)
        return Finding(({"trigger_id": trigger_id},) if is_gone else ())


def _check_unchanged(snapshot: Snapshot, shown: StoredGtt) -> None:
    if now := snapshot.gtt(shown.id):
        # A trailing GTT's triggers move by themselves.
        is_trailing = now.gtt.is_trailing and now.gtt.orders == shown.gtt.orders
        is_changed = now.status != shown.status or not (
            is_trailing or now.gtt.has_terms_of(shown.gtt)
        )
    else:
        is_changed = bool(snapshot.gtts and snapshot.gtts.proves_absent("id", shown.id))
    if is_changed:
        reason = "Since it was shown, the GTT has fired or been changed elsewhere."
        raise ApprovalFailed("parameters_changed", reason)
