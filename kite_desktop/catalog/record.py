"""An instrument as Kite's feed describes it, which is also how tools return it."""

from datetime import date
from decimal import Decimal
from typing import Any

from kite_desktop.catalog.instrument import TRADED_IN_UNITS, Instrument

Record = dict[str, Any]

# Any of them but id, instrument_token, tradingsymbol, exchange and active may be None.
FIELDS: dict[str, type] = {
    "id": str,
    "instrument_token": int,
    "exchange_token": int,
    "tradingsymbol": str,
    "exchange": str,
    "isin": str,
    "name": str,
    "series": str,
    "last_price": float,
    "strike": float,
    "tick_size": float,
    "lot_size": int,
    "multiplier": int,
    "instrument_type": str,
    "segment": str,
    "delivery_units": str,
    "price_units": str,
    "freeze_quantity": int,
    "max_order_quantity": int,
    "expiry_type": str,
    "expiry_date": str,
    "exercise_start_date": str,
    "exercise_end_date": str,
    "issue_date": str,
    "listing_date": str,
    "maturity_date": str,
    "lower_circuit_limit": float,
    "upper_circuit_limit": float,
    "active": bool,
}
FULL = tuple(FIELDS)
COMPACT = (
    "id",
    "instrument_token",
    "tradingsymbol",
    "exchange",
    "name",
    "instrument_type",
    "segment",
    "lot_size",
    "active",
)
COMPACT_IN_CHAIN = (*COMPACT, "strike", "last_price")


def compact(record: Record) -> Record:
    return {field: record[field] for field in COMPACT}


def to_instrument(record: Record) -> Instrument:
    """The instrument that a full record describes. The feed's 0 and "" become None."""
    expiry = record["expiry_date"]
    # Where orders count lots, a lot above 1 means that the row counts barrels or grams instead.
    if record["exchange"] not in TRADED_IN_UNITS and (record["lot_size"] or 1) > 1:
        counts = ("lot_size", "multiplier", "freeze_quantity", "max_order_quantity")
        record = record | dict.fromkeys(counts)
    return Instrument(
        exchange=record["exchange"],
        tradingsymbol=record["tradingsymbol"],
        instrument_token=record["instrument_token"],
        name=record["name"] or "",
        instrument_type=record["instrument_type"] or "",
        segment=record["segment"] or "",
        active=record["active"],
        isin=record["isin"] or None,
        expiry=date.fromisoformat(expiry) if expiry else None,
        strike=_decimal(record["strike"]),
        lot_size=record["lot_size"] or None,
        tick_size=_decimal(record["tick_size"]),
        multiplier=record["multiplier"] or None,
        freeze_quantity=(record["freeze_quantity"] or None) if expiry else None,
        max_order_quantity=record["max_order_quantity"] or None,
        lower_circuit_limit=_decimal(record["lower_circuit_limit"]),
        upper_circuit_limit=_decimal(record["upper_circuit_limit"]),
    )


def _decimal(number: float | None) -> Decimal | None:
    return Decimal(f"{number:.15g}") if number else None
