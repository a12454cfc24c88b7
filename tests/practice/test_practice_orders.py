import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kiteconnect import exceptions

from kite_desktop.practice.kite import Kite
from kite_desktop.practice.options import Options
from kite_desktop.practice.protocol import Refusal
from tests.support.clock import MovableClock

INFY = "NSE:INFY"


def state(sdk, order_id, *keys):
    order = next(order for order in sdk.orders() if order["order_id"] == order_id)
    return tuple(order[key] for key in keys) if keys else order["status"]


def free(sdk):
    return sdk.margins("equity")["net"]


def test_a_limit_order_rests_until_the_price_reaches_it(sdk, place, pin):
    order = place(tag="mine")
    assert state(sdk, order, "status", "pending_quantity", "tags") == ("OPEN", 10, ["mine"])
    assert free(sdk) == 986_000
    pin(INFY, 1399)
    assert state(sdk, order, "status", "average_price") == ("COMPLETE", 1400)
    assert [trade["quantity"] for trade in sdk.order_trades(order)] == [10]
    assert sdk.positions()["net"][0]["pnl"] == -10
    assert free(sdk) == 986_000


def test_a_limit_beyond_the_market_fills_at_the_last_price(sdk, place):
    assert state(sdk, place(price=1600), "status", "average_price") == ("COMPLETE", 1500)


def test_a_market_order_reads_back_as_a_protected_limit(sdk, place):
    order = place(order_type="MARKET")
    read_back = state(sdk, order, "status", "order_type", "price", "tags")
    assert read_back == ("COMPLETE", "LIMIT", 1507.5, ["mktp", "mktp:0.50"])


@pytest.mark.parametrize(("kind", "price"), [("SL", 1440), ("SL-M", None)])
def test_a_stop_waits_for_its_trigger(sdk, place, pin, kind, price):
    order = place(side="SELL", order_type=kind, price=price, trigger_price=1450)
    pin(INFY, 1451)
    assert state(sdk, order) == "TRIGGER PENDING"
    pin(INFY, 1449)
    assert state(sdk, order, "status", "average_price") == ("COMPLETE", 1449)


def test_modifying_keeps_what_is_left_out_and_cancelling_frees_the_margin(sdk, place):
    order = place()
    sdk.modify_order("regular", order, price=1410)
    assert state(sdk, order, "price", "quantity", "modified") == (1410, 10, True)
    sdk.cancel_order("regular", order)
    history = [(step["status"], step["price"]) for step in sdk.order_history(order)]
    assert history[-4:] == [
        ("MODIFIED", 1400),
        ("OPEN", 1410),
        ("CANCEL PENDING", 1410),
        ("CANCELLED", 1410),
    ]
    assert free(sdk) == 1_000_000
    with pytest.raises(exceptions.InputException, match="cannot be cancelled"):
        sdk.cancel_order("regular", order)


def test_an_order_can_be_modified_25_times(sdk, place):
    order = place()
    for step in range(25):
        sdk.modify_order("regular", order, price=1401 + step)
    with pytest.raises(exceptions.NetworkException, match="modifications exceeded"):
        sdk.modify_order("regular", order, price=1400)


def test_ioc_and_ttl_orders_lapse(sdk, place, clock):
    assert state(sdk, place(validity="IOC")) == "CANCELLED"
    order = place(validity="TTL", validity_ttl=2)
    clock.advance(60)
    assert state(sdk, order) == "OPEN"
    clock.advance(61)
    assert state(sdk, order) == "CANCELLED"


@pytest.mark.parametrize(
    ("order", "words"),
    [
        ({"price": 1400.05}, "Tick size for this script is 0.10"),
        ({"price": 1000}, "lower circuit limit of 1200.00"),
        ({"price": 2000}, "upper circuit limit of 1800.00"),
        ({"price": "nan"}, "Invalid `price`"),
        ({"quantity": 0}, "Invalid `quantity`"),
        ({"quantity": 1000}, "Required margin is 1400000.00 but available margin is 1000000.00"),
        ({"side": "SELL", "quantity": 101}, "Insufficient stock holding"),
        ({"order_type": "MARKET", "market_protection": 0}, "without market protection"),
        ({"order_type": "SL", "trigger_price": 1400}, "higher than the last traded price"),
        ({"product": "NRML"}, "NRML is not allowed"),
        ({"instrument": "NSE:NOPE"}, "does not exist"),
        ({"instrument": "NSE:NIFTY 50"}, "not allowed in this instrument"),
        ({"instrument": "NSE:CENTRALBK-BE", "product": "MIS"}, "trade-to-trade"),
        ({"variety": "bo"}, "Invalid `variety`"),
        ({"tag": "x" * 21}, "Invalid `tag`"),
    ],
)
def test_refusals_leave_no_order(sdk, place, order, words):
    with pytest.raises(exceptions.KiteException, match=words) as refusal:
        place(**order)
    assert refusal.value.code == 400
    assert sdk.orders() == []


@pytest.mark.parametrize(("quantity", "words"), [(50, "lot size 65"), (1820, "freeze quantity")])
def test_contracts_have_lots_and_a_freeze_quantity(place, nearest, quantity, words):
    with pytest.raises(exceptions.InputException, match=words):
        place(nearest("NIFTY", "CE", 26000), quantity=quantity, price=1)


def test_autoslice_hides_a_failed_slice_in_a_success(server, http, sdk, nearest):
    server.call(lambda kite: kite.set_cash(40_000))
    order = {
        "exchange": "NFO",
        "tradingsymbol": nearest("NIFTY", "CE", 26000)[4:],
        "product": "NRML",
        "transaction_type": "BUY",
        "order_type": "LIMIT",
        "price": 10,
        "quantity": 3 * 1755 + 65,
    }
    placed = http.post("/orders/regular", data=order | {"autoslice": "true"}).json()["data"]
    assert [next(iter(child)) for child in placed["children"]] == ["order_id", "error", "order_id"]
    assert placed["children"][1]["error"]["error_type"] == "MarginException"
    child = ["autoslice", f"autoslice:{placed['order_id']}"]
    slices = [(row["quantity"], row["tags"]) for row in sdk.orders()]
    assert slices == [(1755, ["autoslice"]), (1755, child), (65, child)]


def test_cancelling_a_cover_orders_stop_exits_the_position(sdk, place):
    entry = place(variety="co", product="MIS", order_type="MARKET", trigger_price=1450)
    stop = sdk.orders()[1]
    assert (stop["parent_order_id"], stop["status"]) == (entry, "TRIGGER PENDING")
    sdk.modify_order("co", stop["order_id"], trigger_price=1460)
    sdk.exit_order("co", stop["order_id"], parent_order_id=entry)
    assert sdk.positions()["net"][0]["quantity"] == 0


def test_cancelling_an_unfilled_cover_order_takes_its_stop_too(sdk, place):
    sdk.cancel_order("co", place(variety="co", product="MIS", trigger_price=1350))
    assert [order["status"] for order in sdk.orders()] == ["CANCELLED", "CANCELLED"]


def test_an_iceberg_shows_one_leg_at_a_time(sdk, place, pin):
    place(variety="iceberg", quantity=100, iceberg_legs=3, iceberg_quantity=34)
    assert [order["meta"]["iceberg"]["remaining_quantity"] for order in sdk.orders()] == [66]
    pin(INFY, 1400)
    assert [order["filled_quantity"] for order in sdk.orders()] == [34, 34, 32]


def test_an_icebergs_hidden_legs_hold_their_funds_and_shares(sdk, place):
    iceberg = {"variety": "iceberg", "quantity": 100, "iceberg_legs": 3, "iceberg_quantity": 34}
    place(**iceberg)
    assert free(sdk) == 1_000_000 - 100 * 1400
    place(side="SELL", price=1600, **iceberg)
    with pytest.raises(exceptions.KiteException, match="pending sell orders: 100"):
        place(side="SELL", quantity=1)


def test_an_auction_order_rests(sdk, place):
    number = sdk.get_auction_instruments()[0]["auction_number"]
    order = place(variety="auction", side="SELL", auction_number=number)
    assert state(sdk, order, "status", "auction_number") == ("OPEN", number)


def test_the_book_clears_overnight_and_after_market_orders_go_in(sdk, place, next_day):
    place()
    order = place(variety="amo", price=1600)
    sdk.modify_order("amo", order, quantity=5)
    assert state(sdk, order) == "MODIFY AMO REQ RECEIVED"
    next_day()
    assert [(row["variety"], row["filled_quantity"]) for row in sdk.orders()] == [("amo", 5)]


def test_a_scene_can_reject_hold_and_partly_fill(server, sdk, place):
    server.call(lambda kite: kite.reject_next_order(INFY, "No."))
    assert state(sdk, place(), "status", "status_message") == ("REJECTED", "No.")
    server.call(lambda kite: kite.hold_next_order(INFY))
    order = place(price=1600)
    server.call(lambda kite: kite.fill_order(order, 4))
    assert state(sdk, order, "status", "filled_quantity", "pending_quantity") == ("OPEN", 4, 6)
    assert state(sdk, place(price=1600)) == "COMPLETE"


STEPS = st.tuples(
    st.sampled_from(["BUY", "SELL"]),
    st.sampled_from(["CNC", "MIS"]),
    st.integers(1, 150),
    st.integers(1450, 1550),
    st.integers(1450, 1550),
)


@settings(max_examples=60)
@given(st.lists(STEPS, max_size=15))
def test_shares_and_cash_are_conserved_across_any_days_trading(steps):
    clock = MovableClock()
    kite = Kite(Options(moving_prices=False), clock)
    for side, product, quantity, limit, price in steps:
        kite.pin_price(INFY, price)
        try:
            kite.place_order(
                exchange="NSE",
                tradingsymbol="INFY",
                order_type="LIMIT",
                transaction_type=side,
                product=product,
                quantity=quantity,
                price=limit,
            )
        except Refusal as refusal:
            assert refusal.message.startswith("Insufficient")  # noqa: PT017
    shares, cash = 100, 1_000_000
    for trade in kite.account.trades:
        bought = trade["quantity"] * (1 if trade["transaction_type"] == "BUY" else -1)
        cash -= bought * trade["average_price"]
        if trade["product"] == "CNC":
            shares += bought
        else:
            cash += bought * kite.price(INFY)
    clock.advance(86400)
    kite.catch_up()
    held = kite.account.holdings.get(INFY)
    assert (held.quantity + held.t1 if held else 0) == shares
    assert kite.account.cash == pytest.approx(cash)
