"""Our client against the replies that Zerodha publishes."""

import json
from datetime import datetime
from types import SimpleNamespace

import pytest

from kite_desktop.base.clock import IST, Clock
from kite_desktop.broker.candles import fetch_candles, named
from kite_desktop.broker.dispatch import Dispatch
from kite_desktop.broker.models.alert import StoredAlert
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.quotes import Detail, Quotes
from kite_desktop.broker.rate_limiter import Turn
from kite_desktop.broker.timestamps import parse_timestamp
from kite_desktop.broker.writes import Write
from kite_desktop.trading.proposals.registry import ACTIONS

READS = {
    "alerts_get": lambda kite: kite.alerts(),
    "alerts_history": lambda kite: kite.alert_history("a"),
    "basket_margins": lambda kite: kite.basket_margins([]),
    "gtt_get_order": lambda kite: kite.gtt(1),
    "gtt_get_orders": lambda kite: kite.gtts(),
    "holdings": lambda kite: kite.holdings(),
    "holdings_compact": lambda kite: kite.compact_holdings(),
    "holdings_summary": lambda kite: kite.holdings_summary(),
    "margins": lambda kite: kite.margins(),
    "mf_holdings": lambda kite: kite.fund_holdings(),
    "mf_orders": lambda kite: kite.fund_orders(),
    "mf_sips": lambda kite: kite.fund_sips(),
    "order_info": lambda kite: kite.order_history("1"),
    "order_margins": lambda kite: kite.order_margins([]),
    "order_trades": lambda kite: kite.order_trades("1"),
    "orders": lambda kite: kite.orders(),
    "positions": lambda kite: kite.positions(),
    "profile": lambda kite: kite.profile(),
    "trades": lambda kite: kite.trades(),
    "generate_session": lambda kite: kite.create_session("key", "secret", "token"),
    "ltp": lambda kite: Quotes(kite).get(["NSE:INFY"], Detail.LTP),
    "ohlc": lambda kite: Quotes(kite).get(["NSE:INFY"], Detail.OHLC),
    "quote": lambda kite: Quotes(kite).get(["NSE:INFY"], Detail.FULL),
}


@pytest.fixture
def serve(zerodha_data, wire):
    """Answer every request with a sample, byte for byte, and return its data."""

    def serve(name):
        body = (zerodha_data / "kite-responses" / f"{name}.json").read_bytes()
        wire.heal()
        wire.reply(body=body, times=None)
        return json.loads(body).get("data")

    return serve


async def write(kite, operation):
    attempt = SimpleNamespace(operation=operation, write=Write("DELETE", "/x", (("uuid", "a"),)))
    return ACTIONS[operation].receipt(
        attempt, await Dispatch(kite, attempt.write).send_once(Turn(Clock()))
    )


async def test_reads_come_through_unchanged(kite, serve):
    for name, read in READS.items():
        data = serve(name)
        assert await read(kite) == data, name

    data = serve("holdings_auth")
    assert await kite.begin_holdings_authorisation() == data["request_id"]
    serve("session_logout")
    await kite.end_session("key", "token")


@pytest.mark.parametrize("name", ["historical_minute", "historical_oi"])
async def test_candles_get_their_column_names(kite, serve, name):
    rows, moment = serve(name)["candles"], datetime(2019, 12, 4, tzinfo=IST)
    candles = await fetch_candles(kite, 1, "minute", moment, moment)
    assert [list(named(it).values()) for it in candles] == [[*row, None][:7] for row in rows]


def test_orders_gtts_and_alerts_are_understood(serve):
    for row in serve("orders") + serve("order_info"):
        order = OrderStatus.parse(row).order
        assert (order.tradingsymbol, order.quantity) == (row["tradingsymbol"], row["quantity"])
        assert parse_timestamp(row["order_timestamp"]).tzinfo == IST

    for row in [*serve("gtt_get_orders"), serve("gtt_get_order")]:
        triggers = [float(leg.trigger) for leg in StoredGtt.parse(row).gtt.legs]
        assert triggers == pytest.approx(row["condition"]["trigger_values"])

    singles = ("alerts_get_one", "alerts_create", "alerts_create_ato", "alerts_modify")
    for row in [*serve("alerts_get"), *map(serve, singles)]:
        alert = StoredAlert.parse(row).alert
        assert (alert.name, alert.places_orders) == (row["name"], row["type"] == "ato")
        assert len(alert.orders) == len(row.get("basket", {}).get("items", []))


async def test_replies_to_writes_become_receipts(kite, serve):
    for name, operation in {
        "order_response": "place_order",
        "order_modify": "modify_order",
        "order_cancel": "cancel_order",
        "gtt_place_order": "place_gtt",
        "gtt_modify_order": "modify_gtt",
        "gtt_delete_order": "delete_gtt",
    }.items():
        data = serve(name)
        assert await write(kite, operation) == data, name

    for name in ("alerts_create", "alerts_create_ato", "alerts_modify"):
        data = serve(name)
        assert await write(kite, "create_alert") == {"alert": data}
    serve("alerts_delete")
    assert (await write(kite, "delete_alerts"))["deleted_uuids"] == ["a"]


async def test_a_failed_slice_is_not_hidden_by_the_others(kite, serve):
    serve("autoslice_response")
    receipt = await write(kite, "place_order")
    failures = [child["error"] for child in receipt["children"] if "error" in child]
    assert receipt["order_id"]
    assert [failure["error_type"] for failure in failures] == ["MarginException"]
