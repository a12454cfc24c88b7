"""The products that Kite allows on each instrument."""

from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.protocol import Refusal

_PRODUCTS = {"NSE": ("CNC", "MIS", "MTF"), "BSE": ("CNC", "MIS")}


def check_product(instrument: Instrument, product: str) -> None:
    if product not in _PRODUCTS.get(instrument.exchange, ("NRML", "MIS")):
        raise Refusal(f"Product {product} is not allowed on {instrument.exchange}.")
    if product != "CNC" and instrument.symbol.endswith("-BE"):
        raise Refusal(f"{product} orders are blocked for trade-to-trade stocks. Use CNC.")
