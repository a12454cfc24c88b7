"""Reading the account: portfolio, orders, GTTs, alerts, mutual funds and the session."""

import json

import pytest

from kite_desktop import practice
from tests.support.assistant import RESTING_BUY

ALERT = {
    "name": "INFY high",
    "type": "simple",
    "lhs_exchange": "NSE",
    "lhs_tradingsymbol": "INFY",
    "lhs_attribute": "LastTradedPrice",
    "operator": ">=",
    "rhs_type": "constant",
    "rhs_constant": "1600",
}
ODD_ROW = {"at": "0001-01-01 00:00:00", "note": None, "price": 0.30000000000000004, "new": [1]}
PASSED_THROUGH = {
    "/user/profile": ("portfolio", {"mode": "profile"}, ODD_ROW),
    "/user/margins": ("portfolio", {"mode": "margins"}, ODD_ROW),
    "/portfolio/holdings/summary": ("portfolio", {"mode": "holdings", "type": "summary"}, ODD_ROW),
    "/orders/7/trades": ("orders", {"mode": "trades", "order_id": "7"}, [ODD_ROW]),
    "/orders/8": ("orders", {"mode": "history", "order_id": "8"}, [ODD_ROW]),
    "/mf/holdings": ("mutual_funds", {"mode": "holdings"}, [ODD_ROW]),
    "/mf/orders": ("mutual_funds", {"mode": "orders"}, [ODD_ROW]),
    "/mf/sips": ("mutual_funds", {"mode": "sips"}, [ODD_ROW]),
}


@pytest.mark.parametrize("era", ["2026-07-28", "legacy"])
async def test_unpaginated_reads_give_kites_data_as_compact_text_and_as_structure(rig, era):
    assistant = await rig.connect(mode=era)
    for path, (tool, arguments, data) in PASSED_THROUGH.items():
        rig.wire.reply("GET", path, body={"status": "success", "data": data})
        result = await assistant.raw(tool, **arguments)
        assert [block.text for block in result.content] == [json.dumps(data, separators=",:")]
        assert result.structured_content == (data if isinstance(data, dict) else {"data": data})


async def test_a_long_list_comes_a_hundred_rows_at_a_time(make_rig):
    assistant = await (await make_rig(holdings=150)).connect("--max-reply", "0")
    first = await assistant.call("portfolio", mode="holdings")
    assert (len(first["data"]), first["pagination"]["has_more"]) == (100, True)
    assert len((await assistant.call("portfolio", mode="holdings", limit=500))["data"]) == 150


async def test_positions_give_the_days_rows_before_the_net_ones(rig, assistant):
    rig.kite.call(lambda kite: kite.set_position("NSE:INFY", "MIS", 5, 1490))
    rows = (await assistant.call("portfolio", mode="positions"))["data"]
    views = [row["view"] for row in rows]
    assert views == sorted(views)
    infosys = [(row["view"], row["quantity"]) for row in rows if row["tradingsymbol"] == "INFY"]
    assert infosys == [("day", 5), ("net", 5)]


async def test_an_order_has_a_history_and_fills(rig, assistant):
    def part_fill(kite):
        order_id = kite.place_order(exchange="NSE", variety="regular", **RESTING_BUY)
        kite.fill_order(order_id, 4)
        return order_id

    order_id = rig.kite.call(part_fill)
    history = await assistant.call("orders", mode="history", order_id=f" {order_id} ")
    assert (history[-1]["status"], history[-1]["filled_quantity"]) == ("OPEN", 4)
    (fill,) = await assistant.call("orders", mode="trades", order_id=order_id)
    assert fill["quantity"] == 4
    assert (await assistant.call("orders", mode="all_trades"))["data"] == [fill]
    assert (await assistant.call("orders", mode="list"))["data"] == rig.orders()
    unknown = await assistant.error("orders", mode="history", order_id="1")
    assert unknown.startswith("Kite API error [")


async def test_a_null_list_from_kite_is_an_empty_page(rig, assistant):
    rig.wire.reply("GET", "/gtt/triggers", body={"status": "success", "data": None})
    page = await assistant.call("gtt", mode="list")
    assert (page["data"], page["pagination"]["total"]) == ([], 0)


async def test_alerts_are_read_singly_together_or_filtered(rig, assistant):
    first, second = (rig.kite.call(lambda kite: kite.add_alert(**ALERT)) for _ in range(2))
    everything = {"alerts": rig.kite.call(lambda kite: kite.alerts())}

    assert await assistant.call("alerts", mode="get") == everything
    assert await assistant.call("alerts", mode="get", uuids=[], type="simple") == everything
    assert await assistant.call("alerts", mode="get", status="deleted") == {"alerts": []}
    assert await assistant.call("alerts", mode="get", type="ato") == {"alerts": []}

    rig.kite.call(lambda kite: kite.pin_price("NSE:INFY", 1601))
    one = await assistant.call("alerts", mode="get", uuids=[first], history=True)
    assert (one["alert"]["uuid"], len(one["history"])) == (first, 1)
    both = await assistant.call("alerts", mode="get", uuids=[first, second], history=True)
    assert {alert["uuid"] for alert in both["alerts"]} == set(both["histories"]) == {first, second}


async def test_the_session_reports_itself_and_logs_out_every_client(rig, assistant):
    other = await rig.connect()
    status = await assistant.call("session", mode="status")
    expected = {
        "authenticated": True,
        "terminated": False,
        "status": "authenticated",
        "expires_at": "2027-01-06T06:00:00+05:30",
        "kite_session_expired": False,
        "refresh_available": False,
        "profile": "default",
        "user_id": practice.USER_ID,
        "practice": False,
    }
    assert status.items() >= expected.items()
    assert status["policy"]["approval"] == "desktop"

    ended = await assistant.call("session", mode="logout")
    assert ended == {"success": True, "session_id": status["session_id"], "status": "logged_out"}
    assert [seen.status for seen in rig.wire.sent("DELETE", "/session/token")] == [200]
    assert (await other.error("portfolio", mode="profile")).startswith("Login required:")
    assert (await other.call("session", mode="status"))["status"] == "terminated"
    assert (await other.call("session", mode="logout"))["status"] == "already_logged_out"


async def test_a_token_that_kite_echoes_reaches_no_result_or_error(rig, assistant):
    token = rig.account.session.login.access_token
    rig.wire.reply("GET", "/user/profile", body={"status": "success", "data": {"echo": token}})
    rig.wire.refuse("GET", "/user/margins", status=400, error_type="InputException", message=token)
    for mode in ("profile", "margins"):
        result = (await assistant.raw("portfolio", mode=mode)).model_dump_json()
        assert "[redacted]" in result
        assert token not in result
