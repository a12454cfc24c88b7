from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from kite_desktop.practice.http.server import Options, PracticeServer
from tests.support.faults import Wire
from tests.support.waiting import wait_until

ORDER = {
    "exchange": "NSE",
    "tradingsymbol": "INFY",
    "transaction_type": "BUY",
    "product": "CNC",
    "order_type": "LIMIT",
    "quantity": "1",
    "price": "1400",
}


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture
def server(wire, clock):
    with PracticeServer(Options(rate_limits=False), clock=clock, wrap=wire) as running:
        yield running


def placed(server):
    return len(server.call(lambda kite: kite.orders()))


def test_it_records_requests_and_their_replies(wire, http):
    http.get("/quote?i=NSE:ITC&i=NSE:TCS")
    http.post("/margins/orders", json=[ORDER])
    http.post("/orders/regular", data=ORDER)
    assert wire.requests[0].query.getlist("i") == ["NSE:ITC", "NSE:TCS"]
    assert wire.sent("POST", "/margins")[0].json() == [ORDER]
    assert [(write.fields, write.status) for write in wire.writes] == [(ORDER, 200)]
    assert len(http.get("/instruments").text.splitlines()) > 2000


@pytest.mark.parametrize("after", [False, True])
def test_a_dropped_connection(wire, server, http, after):
    wire.drop("POST", "/orders", after=after)
    with pytest.raises(httpx.RemoteProtocolError):
        http.post("/orders/regular", data=ORDER)
    assert (placed(server), wire.writes[0].acted, wire.writes[0].status) == (after, after, None)


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("fault", "status"), [("bad_gateway", 502), ("throttle", 429), ("error_in_200", 200)]
)
def test_a_false_reply_strikes_only_as_often_as_asked(wire, server, http, fault, status, after):
    getattr(wire, fault)("POST", "/orders", times=2, after=after)
    assert http.get("/orders").status_code == 200
    replies = [http.post("/orders/regular", data=ORDER) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [status, status, 200]
    assert ["order_id" in reply.text for reply in replies] == [False, False, True]
    assert placed(server) == (3 if after else 1)


@pytest.mark.parametrize("after", [False, True])
def test_a_hung_request_goes_on_when_released(wire, server, http, after):
    fault = wire.hang("POST", "/orders", after=after)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(http.post, "/orders/regular", data=ORDER)
        wait_until(lambda: fault.hits and fault.hits[0].acted == after)
        assert (placed(server), reply.done()) == (after, False)
        fault.release()
        assert (reply.result().status_code, placed(server)) == (200, 1)


def test_an_abandoned_request_still_lands_and_a_hung_one_does_not_block_stopping(
    wire, server, http
):
    faults = [wire.hang("POST", "/orders") for _ in range(2)]
    for fault in faults:
        with pytest.raises(httpx.ReadTimeout):
            http.post("/orders/regular", data=ORDER, timeout=httpx.Timeout(5, read=0.05))
        wait_until(lambda fault=fault: fault.hits)
    faults[0].release()
    wait_until(lambda: placed(server) == 1)
    server.stop()
    wire.heal()
    assert [write.acted for write in wire.writes] == [True, False]


@pytest.mark.parametrize("path", ["/portfolio/holdings", "/instruments.json"])
def test_a_body_cut_short(wire, http, path):
    wire.cut_short("GET", path)
    with pytest.raises(httpx.RemoteProtocolError, match="without sending complete message body"):
        http.get(path)
