"""Shares in the demat account, and units of mutual funds."""

from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, Field

from kite_desktop.broker.models.row import (
    Amount,
    AveragePrice,
    Frozen,
    InstrumentRow,
    KiteRow,
    Price,
    without_nulls,
)


class MtfShares(Frozen):
    """The part of a holding that was bought with margin funding."""

    quantity: int = 0
    used_quantity: int = 0
    average_price: AveragePrice = None


class Holding(InstrumentRow):
    """Kite's own `pnl` misses pledged, unsettled and MTF shares, so it is not here."""

    isin: str | None = None
    quantity: int  # settled and free, after today's sales
    t1_quantity: int = 0
    collateral_quantity: int = 0  # pledged
    used_quantity: int = 0  # sold today
    opening_quantity: int = 0
    average_price: AveragePrice = None
    last_price: Price = None
    close_price: Price = None
    discrepancy: bool = False  # Kite doesn't know what some of it cost
    mtf: Annotated[MtfShares, BeforeValidator(without_nulls)] = Field(default_factory=MtfShares)

    @property
    def paid_for(self) -> int:
        """Settled, T1 and pledged shares."""
        return self.quantity + self.t1_quantity + self.collateral_quantity

    @property
    def states_opening_quantity(self) -> bool:
        return "opening_quantity" in self.model_fields_set

    @property
    def total_quantity(self) -> int:
        return self.paid_for + self.mtf.quantity


class HoldingsSummary(KiteRow):
    """Kite's own totals, which serve only to check ours."""

    invested: Amount = Field(None, validation_alias="invested_amount")
    value: Amount = Field(None, validation_alias="current_value")
    pnl: Amount = Field(None, validation_alias="total_pnl")
    day_pnl: Amount = Field(None, validation_alias="today_pnl")


class FundHolding(KiteRow):
    """One folio's units of a mutual fund."""

    tradingsymbol: str = ""  # its ISIN
    fund: str = ""
    quantity: Decimal
    pledged_quantity: Amount = None
    average_price: AveragePrice = None
    last_price: AveragePrice = None
    last_price_date: str = ""
    discrepancy: bool = False
    reported_pnl: Amount = Field(None, validation_alias="pnl")  # can be a false 0
