"""Brokerage, taxes and fees, close to Zerodha's published rates. They are quoted, not debited."""

from typing import NamedTuple

from pydantic import Field

from kite_desktop.practice.account.state import Ticket
from kite_desktop.practice.market.catalog import Catalog
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.protocol import Row

_PARTS_BEFORE_GST = (
    "transaction_tax",
    "exchange_turnover_charge",
    "sebi_turnover_charge",
    "brokerage",
    "stamp_duty",
)
_ECHOED = {"transaction_type", "tradingsymbol", "exchange", "variety", "product", "order_type"}


class _Rates(NamedTuple):
    """Percentages of turnover."""

    tax_on_buy: float
    tax_on_sell: float
    exchange: float
    stamp_on_buy: float


_DELIVERY = _Rates(0.1, 0.1, 0.00307, 0.015)
_INTRADAY = _Rates(0, 0.025, 0.00307, 0.003)
_CONTRACTS = {
    "MCX-FUT": _Rates(0, 0.01, 0.0021, 0.002),
    "MCX-OPT": _Rates(0, 0.05, 0.0418, 0.003),
    "CDS-FUT": _Rates(0, 0, 0.00035, 0.0001),
    "NFO-FUT": _Rates(0, 0.05, 0.00183, 0.002),
    "NFO-OPT": _Rates(0, 0.15, 0.03553, 0.003),
    "BFO-FUT": _Rates(0, 0.05, 0, 0.002),
    "BFO-OPT": _Rates(0, 0.15, 0.0325, 0.003),
}


class Execution(Ticket):
    """A filled order whose charges are asked for."""

    average_price: float = Field(gt=0, lt=1e9)


def contract_note(catalog: Catalog, done: Execution) -> Row:
    instrument = catalog[done.instrument_id]
    cost = charges(instrument, done.product, done.sign * done.quantity, done.average_price)
    echoed = done.model_dump(include=_ECHOED)
    return echoed | {"quantity": done.quantity, "price": done.average_price, "charges": cost}


def charges(instrument: Instrument, product: str, quantity: int, price: float) -> Row:
    """The cost of buying, or with a negative quantity selling."""
    rates = _CONTRACTS.get(instrument.segment, _INTRADAY if product == "MIS" else _DELIVERY)
    percent = abs(quantity) * price * instrument.multiplier / 100
    brokerage = 20.0 if instrument.is_option else min(20.0, 0.03 * percent)
    parts = {
        "transaction_tax": percent * (rates.tax_on_buy if quantity > 0 else rates.tax_on_sell),
        "exchange_turnover_charge": percent * rates.exchange,
        "sebi_turnover_charge": percent * 0.0001,
        "brokerage": 0.0 if product == "CNC" else brokerage,
        "stamp_duty": percent * rates.stamp_on_buy if quantity > 0 else 0.0,
    }
    return _row(parts, "ctt" if instrument.exchange == "MCX" else "stt")


def summed(rows: list[Row]) -> Row:
    return _row({part: sum(row[part] for row in rows) for part in _PARTS_BEFORE_GST}, "")


def _row(parts: dict[str, float], tax_type: str) -> Row:
    services = (
        parts["brokerage"] + parts["exchange_turnover_charge"] + parts["sebi_turnover_charge"]
    )
    gst = 0.18 * services
    return {
        **parts,
        "transaction_tax_type": tax_type,
        "gst": {"igst": gst, "cgst": 0, "sgst": 0, "total": gst},
        "total": sum(parts.values()) + gst,
    }


NO_CHARGES = summed([])
