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


class Ledger:
    """Signed quantities by slot. Call `add`, `remove` and `fill` on a `copy`, to try orders out."""

    def __init__(
        self,
        positions: Iterable[Position],
        shares: Shares,
        pending: Iterable[PendingOrder],
        lookup: InstrumentLookup,
    ) -> None:
        self._lookup = lookup
        self._shares = shares
        self._first_rows: dict[str, Share] = {}  # by ISIN
        self._contracts: dict[Slot, Contract] = {}
        self._by_underlying: defaultdict[str | None, set[Slot]] = defaultdict(set)
        self._held: Counter[Slot] = Counter()
        self._doubted: Counter[Slot] = Counter()
        self._pending: dict[Slot, tuple[PendingOrder, ...]] = {}
        self._slots_of: dict[Source, frozenset[Slot]] = {}
        for row in positions:
            if not row.is_delivery:
                slot = self._indexed(Slot(row.exchange, row.tradingsymbol, row.product))
                self._held[slot] += row.quantity
        for share in shares:
            self._count(share)
        self.add(pending)

    @classmethod
    async def in_slices(
        cls,
        positions: Iterable[Position],
        shares: Shares,
        pending: Iterable[PendingOrder],
        lookup: InstrumentLookup,
    ) -> Self:
        ledger = cls(positions, Shares((), (), lookup), (), lookup)
        ledger._shares = shares
        async for share in in_slices(shares):
            ledger._count(share)
        async for each in in_slices(pending):
            ledger.add([each])
        return ledger

    def copy(self) -> Self:
        other = copy.copy(self)
        other._held, other._pending = self._held.copy(), self._pending.copy()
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
        return [slot for slot, quantity in self._held.items() if quantity]

    def held(self, slot: Slot) -> int:
        """Negative if short."""
        return self._held[slot]

    def doubted(self, slot: Slot) -> int:
        """Shares that Kite still lists, but that may have been sold today."""
        return self._doubted[slot]

    def pending(self, slot: Slot) -> tuple[PendingOrder, ...]:
        return self._pending.get(slot, ())

    def pending_in(self, source: Source) -> list[PendingOrder]:
        slots = self._slots_of.get(source, ())
        return [it for slot in slots for it in self.pending(slot) if it.source == source]

    def exits(self, slot: Slot) -> list[PendingOrder]:
        """The pending orders that would reduce what is held: stops, targets and resting exits."""
        return [it for it in self.pending(slot) if it.order.signed_quantity * self._held[slot] < 0]

    def stops(self, slot: Slot) -> list[PendingOrder]:
        return [it for it in self.exits(slot) if it.is_stop]

    def unprotected(self, slot: Slot) -> int:
        """How much of what is held has no stop."""
        return max(abs(self._held[slot]) - most_that_can_fill(self.stops(slot)), 0)

    def free_to_exit(self, slot: Slot, *, counting_triggers: bool = False) -> int:
        """What is held, less the exits in the order book and, if asked, in GTTs and alerts."""
        exits = (it for it in self.exits(slot) if counting_triggers or it.source.kind == "order")
        return max(abs(self._held[slot]) - most_that_can_fill(exits), 0)

    def contract(self, slot: Slot) -> Contract:
        return self._contracts[self._indexed(slot)]

    def contract_of(self, order: Order) -> Contract:
        slot = self.slot_of(order)
        contract = self.contract(slot)
        if security_key(slot.tradingsymbol) != security_key(order.tradingsymbol):
            return contract._replace(underlying=None)  # derivatives may bear either spelling
        return contract

    def holds_shares_of(self, underlying: str | None) -> bool:
        slots = self._by_underlying.get(underlying, ())
        return any(slot.is_delivery and self._held[slot] for slot in slots)

    def shortfall(self, contract: Contract, danger: Danger) -> Shortfall:
        """How much of what is short on that contract's underlying has no cover against `danger`."""
        if name := contract.underlying:  # a derivative's symbol starts with its underlying's
            unlisted = (it for it in self._by_underlying[None] if it.tradingsymbol.startswith(name))
            slots = [*self._by_underlying[name], *unlisted]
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
        self._held[self.slot_of(order)] += order.signed_quantity

    def _count(self, share: Share) -> None:
        for product in DELIVERY_PRODUCTS:
            if owned := share.owned(product):
                # Two rows for one company may be the same shares, listed for each exchange.
                slot = self._slot_of_share(share, product)
                sure = max(self._held[slot] - self._doubted[slot], share.surely_owned(product))
                self._held[slot] = max(self._held[slot], owned)
                self._doubted[slot] = self._held[slot] - sure

    def _slot_of_share(self, share: Share, product: str) -> Slot:
        first = self._first_rows.setdefault(share.isin or share.id, share)
        return self._indexed(Slot(first.exchange, first.tradingsymbol, product))

    def _stake(self, slot: Slot) -> Stake:
        held = self._held[slot]
        offered = most_that_can_fill(
            it for it in self.pending(slot) if it.source.kind == "order" and not it.order.is_buy
        )
        kept = max(self.free_to_exit(slot) - self._doubted[slot], 0)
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
