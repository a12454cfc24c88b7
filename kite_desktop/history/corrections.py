"""What a tradebook leaves out and the person supplies: an opening lot, a split or a bonus."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from kite_desktop.finance.rupees import digits, grouped, price


@dataclass(frozen=True)
class Correction:
    """It takes effect before that day's trades, so a split or a bonus is dated on its ex-date."""

    kind: Literal["lot", "split", "bonus"]
    symbol: str
    day: date
    quantity: Decimal  # bought; or for every `per` held, what they become or what is added
    per: Decimal | None = None
    price: Decimal | None = None
    value_in_2018: Decimal | None = None  # a share's highest price on 31 January 2018

    def __str__(self) -> str:
        if self.kind == "lot":
            return f"{self.symbol}: bought {grouped(self.quantity)} at {price(self.price or 0)}"
        quantity, per = digits(self.quantity), digits(self.per or 1)
        if self.kind == "split":
            return f"{self.symbol}: a split of {per} into {quantity}"
        return f"{self.symbol}: a bonus of {quantity} for every {per}"
