"""What is held, what may yet trade against it, and which shorts have cover.

The only definitions of what is held and of how much of it is free to exit are here.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from itertools import chain
from typing import NamedTuple, Self

from kite_desktop.base.slices import in_slices
from kite_desktop.broker.models.order import CASH_EXCHANGES, DELIVERY_PRODUCTS, Order
from kite_desktop.broker.models.position import Position
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.catalog.securities import security_key
from kite_desktop.portfolio.cover import Contract, Danger, Shortfall, Stake, shortfall
from kite_desktop.portfolio.pending import PendingOrder, Source, most_that_can_fill
from kite_desktop.portfolio.shares import Share, Shares


class Slot(NamedTuple):
    """Where a quantity is held. A company's delivered shares have one, whatever the exchange."""

    exchange: str
    tradingsymbol: str
    product: str

    @property
    def instrument_id(self) -> str:
        return f"{self.exchange}:{self.tradingsymbol}"

    @property
    def is_delivery(self) -> bool:
        return self.product in DELIVERY_PRODUCTS


class _Owned(NamedTuple):
    quantity: int
    doubted: int


class Ledger:
    """Signed quantities by slot. Call `add`, `remove` and `fill` on a `copy`, to try orders out.

    A company's shares are counted when first asked about: an order concerns few of thousands.
    """

    def __init__(
        self, positions: Iterable[Position], shares: Shares, lookup: InstrumentLookup
    ) -> None:
        self._lookup = lookup
        self._shares = shares
        self._owned: dict[Slot, _Owned] = {}  # copies share this, and the two indexes
        self._contracts: dict[Slot, Contract] = {}
        self._by_underlying: defaultdict[str | None, set[Slot]] = defaultdict(set)
        self._traded: Counter[Slot] = Counter()  # positions, and the fills that are tried out
        self._pending: dict[Slot, tuple[PendingOrder, ...]] = {}
        self._slots_of: dict[Source, frozenset[Slot]] = {}
        for row in positions:
            if not row.is_delivery:
                slot = self._indexed(Slot(row.exchange, row.tradingsymbol, row.product))
                self._traded[slot] += row.quantity

    async def count_shares(self) -> None:
        """All of them now, in slices, ahead of work that looks at every holding."""
        async for share in in_slices(self._shares):
            for slot in self._slots_of_shares([share]):
                self._count(slot)

    def copy(self) -> Self:
        other = copy.copy(self)
        other._traded, other._pending = self._traded.copy(), self._pending.copy()
        other._slots_of = self._slots_of.copy()
        return other

    def without_pending(self) -> Self:
        other = self.copy()
        other._pending, other._slots_of = {}, {}
        return other

    def with_only_purchases_filled(self) -> Self:
        """As if every purchase on the market filled, and all else that is pending lapsed."""
        other = self.without_pending()
        for each in chain.from_iterable(self._pending.values()):
            if each.is_on_the_market and each.order.is_buy:
                other.fill(each.order)
        return other

    def slot_of(self, order: Order) -> Slot:
        return self.canonical(Slot(order.exchange, order.tradingsymbol, order.product))

    def canonical(self, slot: Slot) -> Slot:
        share = self._shares.find(slot.exchange, slot.tradingsymbol) if slot.is_delivery else None
        return self._slot_of_share(share, slot.product) if share else self._indexed(slot)

    def open_slots(self) -> list[Slot]:
        """Positions, then holdings."""
        slots = (*self.open_positions(), *self._slots_of_shares(self._shares), *self._traded)
        return list(filter(self.held, dict.fromkeys(slots)))

    def open_positions(self) -> list[Slot]:
        """The open slots that are not delivered shares."""
        return [slot for slot, held in self._traded.items() if held and not slot.is_delivery]

    def open_on(self, underlying: str | None) -> list[Slot]:
        return sorted(filter(self.held, self._slots_on(underlying)))

    def held(self, slot: Slot) -> int:
        """Negative if short."""
        return self._traded[slot] + self._count(slot).quantity

    def doubted(self, slot: Slot) -> int:
        """Shares that Kite still lists, but that may have been sold today."""
        return self._count(slot).doubted

    def pending(self, slot: Slot) -> tuple[PendingOrder, ...]:
        return self._pending.get(slot, ())

    def pending_in(self, source: Source) -> list[PendingOrder]:
        slots = self._slots_of.get(source, ())
        return [it for slot in slots for it in self.pending(slot) if it.source == source]

    def exits(self, slot: Slot) -> list[PendingOrder]:
        """The pending orders that would reduce what is held: stops, targets and resting exits."""
        held = self.held(slot)
        return [it for it in self.pending(slot) if it.order.signed_quantity * held < 0]

    def stops(self, slot: Slot) -> list[PendingOrder]:
        return [it for it in self.exits(slot) if it.is_stop]

    def unprotected(self, slot: Slot) -> int:
        """How much of what is held has no stop."""
        return max(abs(self.held(slot)) - most_that_can_fill(self.stops(slot)), 0)

    def free_to_exit(self, slot: Slot, *, counting_triggers: bool = False) -> int:
        """What is held, less the exits in the order book and, if asked, in GTTs and alerts."""
        exits = (it for it in self.exits(slot) if counting_triggers or it.source.kind == "order")
        return max(abs(self.held(slot)) - most_that_can_fill(exits), 0)

    def contract(self, slot: Slot) -> Contract:
        return self._contracts[self._indexed(slot)]

    def contract_of(self, order: Order) -> Contract:
        slot = self.slot_of(order)
        contract = self.contract(slot)
        if security_key(slot.tradingsymbol) != security_key(order.tradingsymbol):
            return contract._replace(underlying=None)  # derivatives may bear either spelling
        return contract

    def holds_shares_of(self, underlying: str | None) -> bool:
        return any(slot.is_delivery and self.held(slot) for slot in self._slots_on(underlying))

    def shortfall(self, contract: Contract, danger: Danger) -> Shortfall:
        """How much of what is short on that contract's underlying has no cover against `danger`."""
        if name := contract.underlying:  # a derivative's symbol starts with its underlying's
            slots = list(self._slots_on(name))
            slots += (it for it in self._by_underlying[None] if it.tradingsymbol.startswith(name))
        else:
            slots = list(self._contracts)
        return shortfall(map(self._stake, slots), contract.underlying, danger)

    def add(self, pending: Iterable[PendingOrder]) -> None:
        for each in pending:
            slot = self.slot_of(each.order)
            self._pending[slot] = (*self.pending(slot), each)
            self._slots_of[each.source] = self._slots_of.get(each.source, frozenset()) | {slot}

    def remove(self, sources: Iterable[Source]) -> None:
        for source in sources:
            for slot in self._slots_of.pop(source, ()):
                self._pending[slot] = tuple(it for it in self._pending[slot] if it.source != source)

    def fill(self, order: Order) -> None:
        self._traded[self.slot_of(order)] += order.signed_quantity

    def _count(self, slot: Slot) -> _Owned:
        if slot not in self._owned:
            listed = self._shares.named(slot.instrument_id) if slot.is_delivery else ()
            # Two rows for one company may be the same shares, listed for each exchange.
            rows = [
                row
                for share in listed
                if self._slot_of_share(share, slot.product) == slot
                for row in self._shares.rows_of(share)
            ]
            owned = max([0, *(row.owned(slot.product) for row in rows)])
            sure = max([0, *(row.surely_owned(slot.product) for row in rows)])
            self._owned[slot] = _Owned(owned, owned - sure)
        return self._owned[slot]

    def _slots_on(self, underlying: str | None) -> set[Slot]:
        for share in self._shares.named(underlying) if underlying else ():
            self._slots_of_shares(self._shares.rows_of(share))  # which indexes them
        return self._by_underlying[underlying]

    def _slots_of_shares(self, shares: Iterable[Share]) -> list[Slot]:
        return [
            self._slot_of_share(share, product)
            for share in shares
            for product in DELIVERY_PRODUCTS
            if share.owned(product)
        ]

    def _slot_of_share(self, share: Share, product: str) -> Slot:
        first, *twins = rows = self._shares.rows_of(share)
        if twins:
            first = next((row for row in rows if row.quantity), first)
        return self._indexed(Slot(first.exchange, first.tradingsymbol, product))

    def _stake(self, slot: Slot) -> Stake:
        held = self.held(slot)
        offered = most_that_can_fill(
            it for it in self.pending(slot) if it.source.kind == "order" and not it.order.is_buy
        )
        kept = max(self.free_to_exit(slot) - self.doubted(slot), 0)
        short = 0 if slot.is_delivery else max(offered - held, 0)
        return Stake(self._contracts[slot], short, kept if held > 0 else -kept)

    def _indexed(self, slot: Slot) -> Slot:
        """Copies share this index. A slot that only another copy uses holds nothing here."""
        if slot not in self._contracts:
            self._contracts[slot] = contract = self._identify(slot)
            self._by_underlying[contract.underlying].add(slot)
        return slot

    def _identify(self, slot: Slot) -> Contract:
        today = self._lookup.today if slot.product == "MIS" else None
        if slot.exchange in CASH_EXCHANGES:
            return Contract(security_key(slot.tradingsymbol), "EQ", today or date.max)
        if found := self._lookup.find(slot.exchange, slot.tradingsymbol):
            until = today or found.expiry or date.max
            return Contract(security_key(found.name), found.instrument_type, until)
        # Without the catalog, only a symbol's ending is believed.
        kind = next((it for it in ("CE", "PE") if slot.tradingsymbol.endswith(it)), "FUT")
        return Contract(None, kind, today or date.max)
