"""Asking for insights, and setting the scenes that they report on."""

import asyncio
import json

from tests.support.assistant import value_of

MOST_BYTES = 6000
SAMPLES = {  # a path comes before any that it starts with
    "/user/profile": "profile",
    "/user/margins": "margins",
    "/portfolio/holdings/summary": "holdings_summary",
    "/portfolio/holdings": "holdings",
    "/portfolio/positions": "positions",
    "/orders": "orders",
    "/trades": "trades",
    "/gtt/triggers": "gtt_get_orders",
    "/alerts": "alerts_get",
    "/mf/holdings": "mf_holdings",
}


async def ask(assistant, mode, **arguments):
    """The answer, which must be small unless the call asked for more."""
    result = await assistant.raw("insights", mode=mode, **arguments)
    if "top" not in arguments and arguments.get("width", 0) <= 5:
        assert len(result.content[0].text.encode()) < MOST_BYTES
    return value_of(result)


def trade(rig, instrument, side, quantity, product="CNC", **terms):
    """An order from Kite's own app, at the market unless `terms` say otherwise. Gives its id."""
    exchange, symbol = instrument.split(":")
    order = {"exchange": exchange, "tradingsymbol": symbol, "transaction_type": side}
    order |= {"quantity": quantity, "product": product, "order_type": "MARKET"} | terms
    return rig.kite.call(lambda kite: kite.place_order(**order))


def nifty(rig, strike, kind, expiry=0):
    return rig.kite.call(lambda kite: kite.contracts("NIFTY", kind, strike))[expiry]


async def from_kite(rig, path, *query):
    return await rig.account.kite.read(path, query)


def answer_with(rig, path, data):
    rig.wire.reply("GET", path, body={"status": "success", "data": data}, times=None)


def answer_with_samples(rig, zerodha_data):
    for path, name in SAMPLES.items():
        sample = (zerodha_data / "kite-responses" / f"{name}.json").read_text()
        answer_with(rig, path, json.loads(sample)["data"])


def break_down(rig, path):
    error = {"status": 400, "error_type": "GeneralException", "message": "Out of order."}
    return rig.wire.refuse("GET", path, times=None, **error)


def by_id(rows):
    return {row["id"]: row for row in rows}


async def idle():
    """Give background work that is due every chance to start."""
    for _ in range(50):
        await asyncio.sleep(0)
