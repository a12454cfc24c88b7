"""What an account holds, and whether an order is a pure exit from it."""

import copy
from collections import Counter
from typing import NamedTuple, Self

from kite_desktop.broker.models.order import CASH_EXCHANGES, DELIVERY_PRODUCTS, Order
from kite_desktop.broker.models.row import Row
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.portfolio.share_rows import Share, Shares, is_delivery, without_series


class _Slot(NamedTuple):
    exchange: str
    tradingsymbol: str
    product: str


class Book:
    """Signed quantities, which `fill` moves as if orders were filled one after another."""

    def __init__(
        self, positions: list[Row], holdings: list[Row], listings: InstrumentLookup
    ) -> None:
        self._listings = listings
        self._shares = Shares(holdings, positions, listings)
        self._held: Counter[_Slot] = Counter()
        self._promised: Counter[_Slot] = Counter()  # to exits that are open already
        self._offered: Counter[_Slot] = Counter()  # by open sales that are able to go short
        self._first_rows: dict[str, Share] = {}  # by ISIN
        for row in positions:
            if not is_delivery(row):
                slot = _Slot(row["exchange"], row["tradingsymbol"], row["product"])
                self._held[slot] += row["quantity"]
        sure: dict[_Slot, int] = {}
        for share in self._shares:
            for product in DELIVERY_PRODUCTS:
                slot = self._slot_of_share(share, product)
                if not ((owned := share.owned(product)) or share.trades):
                    continue
                # Two rows for one company may be the same shares, listed for each exchange.
                self._held[slot] = max(self._held[slot], owned)
                sure[slot] = max(sure.get(slot, 0), share.surely_owned(product))
        self._doubted = Counter({slot: self._held[slot] - sure[slot] for slot in sure})

    def copy(self) -> Self:
        """One to `promise` and `fill` in, which leaves this as it is."""
        other = copy.copy(self)
        other._held, other._promised, other._offered = (
            counts.copy() for counts in (self._held, self._promised, self._offered)
        )
        return other

    def held(self, order: Order) -> int:
        return self._held[self._slot_of(order)]

    def promise(self, order: Order) -> None:
        """Count an order that may yet fill, if it would reduce what is held or open a short."""
        if not (order.is_buy or order.is_delivery):
            self._offered[self._slot_of(order)] += order.quantity
        if self.held(order) * order.signed_quantity < 0:
            self._promised[self._slot_of(order)] += order.quantity

    def reduces(self, order: Order) -> bool:
        """Whether it only reduces what is left after the exits that are open already."""
        is_opposite = self.held(order) * order.signed_quantity < 0 and not order.opens_cover
        return is_opposite and order.quantity <= abs(self._left(self._slot_of(order)))

    def is_pure_exit(self, order: Order) -> bool:
        is_sure = self.reduces(order) and not self._counts_on_a_doubt(order)
        return is_sure and not self.uncovers_a_short(order)

    def uncovers_a_short(self, order: Order) -> bool:
        own = self._slot_of(order)
        underlying, kind = self._contract(own)
        if without_series(own.tradingsymbol) != without_series(order.tradingsymbol):
            underlying = None  # its contracts could be named after either spelling
        # Against a rise, calls and stock cover short calls and futures. Against a fall, puts and
        # short stock cover short puts. Long stock is not a short, so it needs no cover.
        if order.is_buy:
            risk = "PE" if kind in ("EQ", "FUT", None) else None
        else:
            risk = "PE" if kind == "PE" else "CE"
        if risk is None:
            return False
        exposed = covered = 0
        for slot in self._held.keys() | self._offered.keys():
            held = self._held[slot]
            short = max(self._offered[slot] - held, 0)  # once its open sales have filled
            name, other = self._contract(slot)
            if not (held or short) or (name and underlying and name != underlying):
                continue
            if not (name and underlying) and slot != own and short:
                return True  # a short that we can't identify may be the one that this covers
            is_linear = other in ("EQ", "FUT")
            if short and (other == risk or (is_linear and risk == "CE")):
                exposed += short
            elif (held > 0 and other == risk) or (is_linear and (held > 0) == (risk == "CE")):
                covered += max(abs(self._left(slot)) - self._doubted[slot], 0)
        return exposed > 0 and covered - order.quantity < exposed

    def fill(self, order: Order) -> None:
        self._held[self._slot_of(order)] += order.signed_quantity

    def _slot_of(self, order: Order) -> _Slot:
        """Delivered shares can be sold on either exchange."""
        is_shares = order.is_delivery and order.exchange in CASH_EXCHANGES
        if is_shares and (share := self._shares.find(order.exchange, order.tradingsymbol)):
            return self._slot_of_share(share, order.product)
        return _Slot(order.exchange, order.tradingsymbol, order.product)

    def _slot_of_share(self, share: Share, product: str) -> _Slot:
        first = self._first_rows.setdefault(share.isin or share.id, share)
        return _Slot(first.exchange, first.tradingsymbol, product)

    def _left(self, slot: _Slot) -> int:
        held = self._held[slot]
        left = max(abs(held) - self._promised[slot], 0)
        return left if held > 0 else -left

    def _counts_on_a_doubt(self, order: Order) -> bool:
        """On shares that Kite still lists, but that may have been sold today."""
        slot = self._slot_of(order)
        doubted = self._doubted[slot]
        return doubted > 0 and order.quantity > abs(self._left(slot)) - doubted

    def _contract(self, slot: _Slot) -> tuple[str | None, str | None]:
        """Its underlying and its type. Without the catalog, only a symbol's ending is believed."""
        if slot.exchange in CASH_EXCHANGES:
            return without_series(slot.tradingsymbol), "EQ"
        if found := self._listings.find(slot.exchange, slot.tradingsymbol):
            return found.name, found.instrument_type
        return None, next((it for it in ("CE", "PE") if slot.tradingsymbol.endswith(it)), None)
