"""Quotes in Kite's three sizes: last price, OHLC and full."""

from collections.abc import Callable

from kite_desktop.practice.market.candles import open_interest, today_so_far
from kite_desktop.practice.market.instrument import Instrument
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.protocol import Refusal, Row, stamp

Describe = Callable[[Market, Instrument], Row]

_DEPTH = 5


def look_up(market: Market, ids: list[str], describe: Describe, most: int) -> Row:
    """Describe each instrument, named by id or token. Unknown ones are silently left out."""
    if not ids:
        raise Refusal("No instruments specified.")
    if len(ids) > most:
        raise Refusal(f"Too many instruments. The limit is {most}.")
    catalog = market.catalog
    found = {
        name: catalog.by_token.get(int(name)) if _is_token(name) else catalog.by_id.get(name)
        for name in ids
    }
    return {name: describe(market, instrument) for name, instrument in found.items() if instrument}


def ltp(market: Market, instrument: Instrument) -> Row:
    return {"instrument_token": instrument.token, "last_price": market.last(instrument)}


def ohlc(market: Market, instrument: Instrument) -> Row:
    day = today_so_far(market, instrument)
    close = market.previous_close(instrument)
    prices = {"open": day.open, "high": day.high, "low": day.low, "close": close}
    return ltp(market, instrument) | {"ohlc": prices}


def full(market: Market, instrument: Instrument) -> Row:
    quote = ohlc(market, instrument)
    last = quote["last_price"]
    quote |= {"timestamp": stamp(market.now), "net_change": last - quote["ohlc"]["close"]}
    if instrument.is_index:
        return quote
    day = today_so_far(market, instrument)
    interest = open_interest(instrument, market.second)
    lower, upper = market.circuit(instrument)
    bids, offers = _depth(instrument, last, -1), _depth(instrument, last, 1)
    return quote | {
        "last_trade_time": quote["timestamp"],
        "last_quantity": instrument.lot,
        "buy_quantity": 40 * sum(level["quantity"] for level in bids),
        "sell_quantity": 40 * sum(level["quantity"] for level in offers),
        "volume": day.volume,
        "average_price": round((day.high + day.low + last) / 3, 2),
        "oi": interest,
        "oi_day_high": interest + interest // 20,
        "oi_day_low": interest - interest // 20,
        "lower_circuit_limit": lower,
        "upper_circuit_limit": upper,
        "depth": {"buy": bids, "sell": offers},
    }


def trigger_range(market: Market, instrument: Instrument, side: str) -> Row:
    """Where a cover order's stop may lie."""
    last = market.last(instrument)
    lower, upper = sorted((last, instrument.on_tick(last * (0.9 if side == "BUY" else 1.1))))
    return {"instrument_token": instrument.token, "lower": lower, "upper": upper}


def _is_token(name: str) -> bool:
    return name.isdecimal() and len(name) <= 10


def _depth(instrument: Instrument, last: float, direction: int) -> list[Row]:
    levels: list[Row] = []
    for step in range(1, _DEPTH + 1):
        price = max(round(last + direction * step * instrument.tick, 4), 0.0)
        orders = (
            1 + (instrument.exchange_token + round(price / instrument.tick)) % 12 if price else 0
        )
        quantity = orders * (step + 4) * instrument.lot
        levels.append({"price": price, "quantity": quantity, "orders": orders})
    return levels
