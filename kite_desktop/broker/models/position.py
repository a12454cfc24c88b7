"""A row of Kite's net positions: one instrument in one product, open or closed today."""

from pydantic import Field

from kite_desktop.broker.models.order import CASH_EXCHANGES, DELIVERY_PRODUCTS
from kite_desktop.broker.models.row import Amount, AveragePrice, InstrumentRow, Price


class Position(InstrumentRow):
    product: str
    quantity: int  # negative if short
    overnight_quantity: int = 0
    multiplier: Price = None
    average_price: AveragePrice = None
    last_price: Price = None
    close_price: Price = None
    buy_value: Amount = None
    sell_value: Amount = None
    day_buy_quantity: int | None = None
    day_sell_quantity: int | None = None
    day_buy_value: Amount = None
    day_sell_value: Amount = None
    # Kite's own figures, which serve only to check ours.
    reported_pnl: Amount = Field(None, validation_alias="pnl")
    reported_day_pnl: Amount = Field(None, validation_alias="m2m")

    @property
    def is_delivery(self) -> bool:
        """Today's trades in shares that go to or come from the holdings."""
        return self.product in DELIVERY_PRODUCTS and self.exchange in CASH_EXCHANGES
