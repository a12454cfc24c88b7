"""The shares owned now, which Kite splits between two lists and two exchanges.

Today's delivery purchases are only in positions until tomorrow. Today's sales have left holdings
already, and also show in positions as if they were shorts. Kite does not document that a holding
shrinks at once, so `surely_owned` looks for signs that it has.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from kite_desktop.broker.models.holding import Holding
from kite_desktop.broker.models.order import CASH_EXCHANGES, DELIVERY_PRODUCTS
from kite_desktop.broker.models.position import Position
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.catalog.securities import security_key


@dataclass(eq=False, slots=True)
class Share:
    """One company's shares, on whichever exchange they were traded."""

    exchange: str
    tradingsymbol: str
    isin: str | None
    holding: Holding | None = None
    trades: tuple[Position, ...] = ()  # today's delivery positions

    @property
    def id(self) -> str:
        return f"{self.exchange}:{self.tradingsymbol}"

    @property
    def last_price(self) -> Decimal | None:
        rows = (self.holding, *self.trades)
        return next((row.last_price for row in rows if row and row.last_price), None)

    @property
    def quantity(self) -> int:
        return sum(map(self.owned, DELIVERY_PRODUCTS))

    def owned(self, product: str) -> int:
        """Pledged shares too."""
        return self._in_holding(product) + self.bought_today(product)

    def surely_owned(self, product: str) -> int:
        """Today's sales are taken off again unless the holding shows that they have left it."""
        rows = [row for row in self.trades if row.product == product]
        if not rows:
            return self._in_holding(product)
        gone = self._used(product) if self._has_shrunk(product) else 0
        traded = gone + sum(row.quantity for row in rows)
        return max(self._in_holding(product) + min(traded, self.bought_today(product)), 0)

    def pledged(self, product: str) -> int:
        return self.holding.collateral_quantity if self.holding and product == "CNC" else 0

    def sellable(self, product: str) -> int:
        """What is surely owned and not pledged."""
        return max(self.surely_owned(product) - self.pledged(product), 0)

    def bought_today(self, product: str) -> int:
        """And not sold again."""
        if not self.trades:
            return 0
        return max(self._traded(product) + self._used(product), 0)

    def sold_from_holding(self, product: str) -> int:
        return self.bought_today(product) - self._traded(product)

    def _traded(self, product: str) -> int:
        """Today's purchases, less today's sales."""
        return sum(
            row.quantity - row.overnight_quantity for row in self.trades if row.product == product
        )

    def _in_holding(self, product: str) -> int:
        if not self.holding:
            return 0
        return self.holding.mtf.quantity if product == "MTF" else self.holding.paid_for

    def _used(self, product: str) -> int:
        """How many of today's sales came out of the holding, by its own account."""
        if not self.holding:
            return 0
        sold = sum(
            max(-row.quantity, row.day_sell_quantity or 0)
            for row in self.trades
            if row.product == product
        )
        return min((self.holding.mtf if product == "MTF" else self.holding).used_quantity, sold)

    def _has_shrunk(self, product: str) -> bool:
        if not (holding := self.holding):
            return False
        if product == "MTF":  # it has no opening quantity to compare with
            return holding.mtf.quantity < holding.mtf.used_quantity
        used, pledged = holding.used_quantity, holding.collateral_quantity
        gap = holding.opening_quantity - holding.paid_for
        # The opening quantity counts pledged shares in replies that have been seen, but that is not
        # documented. A gap of 0 is believed under neither reading.
        return gap == used or 0 != gap == used - pledged or holding.paid_for < used


class Shares:
    def __init__(
        self, holdings: Iterable[Holding], positions: Iterable[Position], lookup: InstrumentLookup
    ) -> None:
        self._lookup = lookup
        self._all: list[Share] = []
        self._by_name: dict[str, tuple[Share, ...]] = {}  # by id, by ISIN and by security
        for row in holdings:
            self._add(Share(row.exchange, row.tradingsymbol, row.isin, row))
        for position in positions:
            if position.is_delivery:
                listing = position.exchange, position.tradingsymbol
                if not (share := self.find(*listing)):
                    self._add(share := Share(*listing, self._lookup.isin(*listing)))
                share.trades += (position,)

    def __iter__(self) -> Iterator[Share]:
        return iter(self._all)

    def find(self, exchange: str, tradingsymbol: str) -> Share | None:
        """The exchanges can spell one company differently, and give two the same symbol."""
        if exchange not in CASH_EXCHANGES or not self._all:
            return None
        if found := self.named(f"{exchange}:{tradingsymbol}"):
            return found[-1]
        isin = self._lookup.isin(exchange, tradingsymbol)
        if isin and (found := self.named(isin)):
            return found[-1]
        namesakes = self.named(security_key(tradingsymbol))
        return namesakes[-1] if namesakes and not (namesakes[-1].isin and isin) else None

    def named(self, name: str) -> Sequence[Share]:
        """By an id, an ISIN or a `security_key`."""
        return self._by_name.get(name, ())

    def rows_of(self, share: Share) -> Sequence[Share]:
        """With any other row that Kite lists for the same company."""
        return self.named(share.isin or share.id)

    def _add(self, share: Share) -> None:
        self._all.append(share)
        alone = (share,)
        for name in (share.id, share.isin, security_key(share.tradingsymbol)):
            if name:
                self._by_name[name] = self._by_name.get(name, ()) + alone
