import json
import re

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kiteconnect import exceptions

from kite_desktop.practice import API_KEY, API_SECRET, USER_ID

ORDER = {
    "exchange": "NSE",
    "tradingsymbol": "M&M",
    "transaction_type": "BUY",
    "product": "CNC",
    "order_type": "MARKET",
    "quantity": 2,
}


def configure(server, **changes):
    server.call(lambda kite: kite.set_options(**changes))


def log_in(http):
    address = f"/connect/login?v=3&api_key={API_KEY}&redirect_params=state%3Dabc"
    assert 'id="login"' in http.get(address).text
    return httpx.URL(http.post(address).headers["location"]).params


def open_basket(http, *orders):
    return http.post("/connect/basket", data={"api_key": API_KEY, "data": json.dumps(orders)})


def submit(http, page):
    return http.post(re.search('action="(.*?)"', page.text)[1])


def test_a_request_token_works_once_with_the_right_secret(http, sdk):
    returned = log_in(http)
    assert (returned["action"], returned["status"], returned["state"]) == (
        "login",
        "success",
        "abc",
    )
    with pytest.raises(exceptions.TokenException, match="checksum"):
        sdk.generate_session(returned["request_token"], "wrong")
    sdk.generate_session(returned["request_token"], API_SECRET)
    assert sdk.profile()["user_id"] == USER_ID
    with pytest.raises(exceptions.TokenException, match="invalid or has expired"):
        sdk.generate_session(returned["request_token"], API_SECRET)


def test_a_request_token_lasts_minutes(http, sdk, clock):
    returned = log_in(http)
    clock.advance(301)
    with pytest.raises(exceptions.TokenException, match="invalid or has expired"):
        sdk.generate_session(returned["request_token"], API_SECRET)


@pytest.mark.parametrize("ending", ["six o'clock", "logout", "revocation"])
def test_a_token_ends(server, sdk, clock, ending):
    clock.advance(19.4 * 3600)
    sdk.profile()
    {
        "six o'clock": lambda: clock.advance(360),
        "logout": sdk.invalidate_access_token,
        "revocation": lambda: server.call(lambda kite: kite.revoke_tokens()),
    }[ending]()
    with pytest.raises(exceptions.TokenException, match="Incorrect"):
        sdk.profile()


def test_the_free_plan_has_no_market_data(server, sdk):
    configure(server, free_plan=True)
    with pytest.raises(exceptions.PermissionException, match="Insufficient permission"):
        sdk.ltp("NSE:INFY")
    assert sdk.holdings()[0]["last_price"] == 1500


def test_each_kind_of_request_has_its_own_rate_limit(server, http, clock, monkeypatch):
    configure(server, rate_limits=True)
    monkeypatch.setattr(clock, "monotonic", lambda: 100.0)
    assert [http.get("/quote/ltp?i=NSE:ITC").status_code for _ in range(2)] == [200, 429]
    assert [http.get("/orders").status_code for _ in range(11)] == [200] * 10 + [429]
    assert [http.post("/orders/regular").status_code for _ in range(11)] == [400] * 10 + [429]
    monkeypatch.setattr(clock, "monotonic", lambda: 101.0)
    assert http.get("/quote?i=NSE:ITC").status_code == 200


def test_without_a_static_ip_only_the_order_page_places_orders(server, http, sdk, place):
    configure(server, static_ip=False)
    with pytest.raises(exceptions.PermissionException, match=r"IP \(203.0.113.7\) is not allowed"):
        place()
    page = open_basket(http, ORDER | {"tag": "handed"})
    assert "NSE:M&amp;M" in page.text
    assert sdk.orders() == []
    assert "/callback?action=login&status=success" in submit(http, page).headers["location"]
    assert submit(http, page).status_code == 404
    assert [(order["tag"], order["status"]) for order in sdk.orders()] == [("handed", "COMPLETE")]
    assert "COMPLETE" in http.get("/web/orders").text


def test_the_order_page_gives_a_market_order_no_protection(http, sdk):
    submit(http, open_basket(http, ORDER | {"order_type": "MARKET", "market_protection": -1}))
    (order,) = sdk.orders()
    assert (order["status"], order["order_type"]) == ("COMPLETE", "MARKET")
    assert (order["price"], order["market_protection"], order.get("tags")) == (0, 0, None)


def test_the_order_page_shows_outside_text_as_text_and_says_what_failed(http):
    page = open_basket(http, ORDER | {"tradingsymbol": "<script>$title"})
    outcome = submit(http, page)
    assert all("NSE:&lt;script&gt;$title" in reply.text for reply in (page, outcome))
    assert "does not exist" in outcome.text


def test_selling_waits_for_the_depository(server, http, sdk, place):
    configure(server, demat_consent="consent")
    with pytest.raises(
        exceptions.KiteException, match="10 quantity needs authorisation"
    ) as refusal:
        place(side="SELL")
    assert refusal.value.code == 428
    wanted = {"isin": sdk.holdings()[0]["isin"], "quantity": 10}
    request = http.post("/portfolio/holdings/authorise", data=wanted).json()["data"]["request_id"]
    address = f"/connect/portfolio/authorise/holdings/{API_KEY}/{request}"
    assert "NSE:INFY" in http.get(address).text
    http.post(address)
    place(side="SELL")
    with pytest.raises(exceptions.KiteException, match="1 quantity needs authorisation"):
        place(side="SELL", quantity=1)


def test_bad_requests_get_plain_refusals(http):
    assert http.get("/user/profile", headers={"Host": "example.com"}).status_code == 400
    assert http.get("/connect/login?api_key=other").status_code == 400
    assert http.get("/nowhere").json()["message"] == "Route not found"
    assert (
        http.get("/orders", headers={"Authorization": ""}).json()["error_type"] == "InputException"
    )
    assert http.post("/margins/orders", content="[" * 9999).json()["message"] == "Invalid JSON."
    assert http.post("/margins/orders", content=" " * 2**20 + "[]").status_code == 413


SOUND_REQUESTS = [
    ("POST", "/orders/regular", ORDER | {"market_protection": -1, "validity_ttl": 1, "price": 1}),
    (
        "POST",
        "/orders/iceberg",
        ORDER | {"market_protection": 1, "quantity": 40, "iceberg_legs": 2, "iceberg_quantity": 20},
    ),
    ("POST", "/portfolio/holdings/authorise", {"isin": "INE009A01021", "quantity": 1}),
    ("POST", "/gtt/triggers", {"type": "single", "condition": "{}", "orders": "[{}]"}),
    ("POST", "/connect/basket", {"api_key": API_KEY, "data": json.dumps([ORDER])}),
    ("GET", "/alerts", {"page": 1, "page_size": 1, "status": "enabled"}),
    ("GET", "/quote", {"i": "NSE:ITC"}),
    ("GET", "/instruments/historical/408065/day", {"from": "2027-01-04", "to": "2027-01-05"}),
]
ODD_VALUES = ["-1", "0", "1e308", "inf", "9" * 30, "9" * 5000, "0001-01-01", "9999-12-31", "[1]"]


@settings(max_examples=300)
@given(st.sampled_from(SOUND_REQUESTS), st.data())
def test_no_field_can_make_it_fail(http, sound, data):
    method, path, fields = sound
    odd = st.sampled_from(ODD_VALUES) | st.text(max_size=5)
    fields = fields | data.draw(st.dictionaries(st.sampled_from(list(fields)), odd, max_size=2))
    reply = http.request(method, path, **{"params" if method == "GET" else "data": fields})
    assert reply.status_code in (200, 400), reply.text
