"""The catalog as Kite publishes it: gzipped JSON lines, and gzipped CSV."""

import asyncio
import csv
import io
import itertools
import zlib
from collections.abc import AsyncIterator, Iterable, Iterator

from pydantic_core import to_json

from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.protocol import Row

_ROWS_PER_CHUNK = 500
_GZIP = 31
_CSV_COLUMNS = (
    *("instrument_token", "exchange_token", "tradingsymbol", "name", "last_price", "expiry"),
    *("strike", "tick_size", "lot_size", "instrument_type", "segment", "exchange"),
)


def json_lines(instruments: Iterable[Instrument], with_isins: bool = True) -> Iterator[bytes]:
    for batch in _batches(instruments):
        rows = batch if with_isins else (row | {"isin": ""} for row in batch)
        yield b"\n".join(map(to_json, rows)) + b"\n"


def csv_lines(instruments: Iterable[Instrument]) -> Iterator[bytes]:
    yield ",".join(_CSV_COLUMNS).encode() + b"\n"
    for batch in _batches(instruments):
        text = io.StringIO()
        table = csv.DictWriter(text, _CSV_COLUMNS, extrasaction="ignore", lineterminator="\n")
        table.writerows(row | {"expiry": row["expiry_date"]} for row in batch)
        yield text.getvalue().encode()


async def gzipped(chunks: Iterable[bytes]) -> AsyncIterator[bytes]:
    packer = zlib.compressobj(level=1, wbits=_GZIP)
    for chunk in chunks:
        yield packer.compress(chunk)
        # Other requests are answered during a long download.
        await asyncio.sleep(0)
    yield packer.flush()


def _batches(instruments: Iterable[Instrument]) -> Iterator[list[Row]]:
    rows = map(_row, instruments)
    while batch := list(itertools.islice(rows, _ROWS_PER_CHUNK)):
        yield batch


def _row(instrument: Instrument) -> Row:
    lower, upper = instrument.circuit(instrument.base)
    expiry = instrument.expiry.isoformat() if instrument.expiry else ""
    exercise = expiry if instrument.is_option else ""
    return {
        "id": instrument.id,
        **instrument.names(),
        "exchange_token": instrument.exchange_token,
        "isin": instrument.isin,
        "name": instrument.name,
        "series": instrument.series if instrument.isin else "",
        "last_price": 0.0,
        "strike": instrument.strike,
        "tick_size": instrument.tick,
        "lot_size": instrument.lot,
        "multiplier": instrument.multiplier,
        "instrument_type": instrument.kind,
        "segment": instrument.segment,
        "delivery_units": "",
        "price_units": "",
        "freeze_quantity": instrument.freeze,
        "max_order_quantity": instrument.max_order or instrument.freeze,
        "expiry_type": expiry and ("weekly" if instrument.weekly else "monthly"),
        "expiry_date": expiry,
        "exercise_start_date": exercise,
        "exercise_end_date": exercise,
        "issue_date": "",
        "listing_date": "",
        "maturity_date": expiry,
        "lower_circuit_limit": lower,
        "upper_circuit_limit": upper,
        "active": instrument.active,
    }
