import httpx
import pytest
from kiteconnect import KiteConnect

from kite_desktop.practice import API_KEY
from kite_desktop.practice.http.server import Options, PracticeServer


@pytest.fixture
def server(clock):
    with PracticeServer(Options(rate_limits=False, moving_prices=False), clock=clock) as running:
        yield running


@pytest.fixture
def token(server):
    return server.issue_token()


@pytest.fixture
def sdk(server, token):
    """Zerodha's own client."""
    return KiteConnect(API_KEY, token, root=server.root)


@pytest.fixture
def http(server, token):
    headers = {"Authorization": f"token {API_KEY}:{token}"}
    with httpx.Client(base_url=server.root, headers=headers, verify=False) as client:
        yield client


@pytest.fixture
def place(sdk):
    """Places an order, by default to buy 10 INFY at 1400, and returns its id."""

    def place(instrument="NSE:INFY", side="BUY", quantity=10, **changes):
        exchange, symbol = instrument.split(":")
        product = "CNC" if exchange in ("NSE", "BSE") else "NRML"
        terms = {"variety": "regular", "product": product, "order_type": "LIMIT", "price": 1400}
        if changes.get("order_type") in ("MARKET", "SL-M"):
            terms |= {"price": None, "market_protection": -1}
        what = {"exchange": exchange, "tradingsymbol": symbol, "quantity": quantity}
        return sdk.place_order(transaction_type=side, **what, **terms | changes)

    return place


@pytest.fixture
def pin(server):
    return lambda instrument, price: server.call(lambda kite: kite.pin_price(instrument, price))


@pytest.fixture
def nearest(server):
    return lambda *contract: server.call(lambda kite: kite.contracts(*contract))[0]


@pytest.fixture
def next_day(server, sdk, clock):
    def next_day(days=1):
        clock.advance(days * 86400)
        sdk.set_access_token(server.issue_token())

    return next_day
