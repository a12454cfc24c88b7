"""The money in an account, and what an order would need of it."""

from decimal import Decimal

from pydantic import AliasPath, Field

from kite_desktop.broker.models.row import Amount, Frozen, KiteRow


class Segment(Frozen):
    enabled: bool | None = None
    available: Amount = Field(None, validation_alias="net")
    used: Amount = Field(None, validation_alias=AliasPath("utilised", "debits"))


class Funds(KiteRow):
    equity: Segment = Field(default_factory=Segment)
    commodity: Segment = Field(default_factory=Segment)

    @property
    def has_commodity_ledger(self) -> bool:
        """An account with a single ledger lists a commodity segment too, with nothing in it."""
        return bool(self.commodity.enabled and self.commodity.available)

    def available_on(self, exchange: str = "NSE") -> Decimal | None:
        is_separate = exchange == "MCX" and self.has_commodity_ledger
        return (self.commodity if is_separate else self.equity).available


class OrderMargin(KiteRow):
    total: Amount = None
    charges: Amount = Field(None, validation_alias=AliasPath("charges", "total"))


class BasketMargin(KiteRow):
    initial: Amount = Field(None, validation_alias=AliasPath("initial", "total"))
    final: Amount = Field(None, validation_alias=AliasPath("final", "total"))  # after hedging
