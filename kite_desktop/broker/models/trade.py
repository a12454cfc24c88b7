"""One fill of an order."""

from kite_desktop.broker.models.row import AveragePrice, InstrumentRow, Timestamp


class Trade(InstrumentRow):
    trade_id: str
    order_id: str
    product: str
    transaction_type: str
    quantity: int
    average_price: AveragePrice = None
    fill_timestamp: Timestamp = None
    exchange_timestamp: Timestamp = None
