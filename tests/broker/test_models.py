"""Kite's rows as typed models, against Zerodha's own samples and against bad rows."""

import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kite_desktop.broker.models.alert import StoredAlert
from kite_desktop.broker.models.funds import BasketMargin, Funds, OrderMargin
from kite_desktop.broker.models.gtt import StoredGtt
from kite_desktop.broker.models.holding import FundHolding, Holding
from kite_desktop.broker.models.order_status import OrderStatus, Phase, phase_of
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.quote import Quote
from kite_desktop.broker.models.row import Listing
from kite_desktop.broker.models.trade import Trade

SAMPLES = {
    "orders": (OrderStatus, list),
    "order_info": (OrderStatus, list),
    "trades": (Trade, list),
    "holdings": (Holding, list),
    "mf_holdings": (FundHolding, list),
    "positions": (Position, lambda data: data["net"]),
    "gtt_get_orders": (StoredGtt, list),
    "alerts_get": (StoredAlert, list),
    "quote": (Quote, dict.values),
    "ltp": (Quote, dict.values),
    "margins": (Funds, lambda data: [data]),
    "order_margins": (OrderMargin, list),
    "basket_margins": (BasketMargin, lambda data: [data]),
}
HOLDING = {"exchange": "NSE", "tradingsymbol": "INFY", "quantity": 3, "last_price": 1500.1}


def sample(zerodha_data, name):
    model, rows_of = SAMPLES[name]
    reply = json.loads((zerodha_data / "kite-responses" / f"{name}.json").read_bytes())
    return model, list(rows_of(reply["data"]))


def use_every_property(row):
    for name in ("gtt", "alert", "unfilled", "phase", "total_quantity", "attaches_gtts"):
        if hasattr(type(row), name):
            getattr(row, name)


@pytest.mark.parametrize("name", SAMPLES)
def test_every_row_of_zerodhas_samples_is_read(zerodha_data, name):
    model, rows = sample(zerodha_data, name)

    listing = Listing.of(model, rows)

    assert listing.is_complete
    assert [row.raw for row in listing] == rows != []
    for row in listing:
        use_every_property(row)


@pytest.mark.parametrize("name", ["orders", "holdings", "gtt_get_orders", "alerts_get", "quote"])
@settings(max_examples=60)
@given(data=st.data())
def test_a_row_with_any_field_spoiled_is_either_set_aside_or_usable(zerodha_data, name, data):
    model, rows = sample(zerodha_data, name)
    holder = row = data.draw(st.sampled_from(rows))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else [0]))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, "", "n/a", 0, -1, 1e40, [], {}, [None], True]))

    listing = Listing.of(model, [row])

    assert len(listing.rows) + len(listing.unreadable) == 1
    for parsed in listing:
        use_every_property(parsed)


def test_a_bad_row_spoils_only_itself():
    listing = Listing.of(Holding, [HOLDING, HOLDING | {"tradingsymbol": "TCS", "quantity": None}])

    assert [row.tradingsymbol for row in listing] == ["INFY"]
    assert listing.may_hide("TCS")
    assert not listing.may_hide("INFY")


def test_money_is_exact_and_a_missing_price_is_not_zero():
    holding = Holding.parse(HOLDING | {"average_price": 0, "close_price": "n/a"})

    assert holding.last_price * holding.quantity == Decimal("4500.3")
    assert (holding.average_price, holding.close_price) == (None, None)


@pytest.mark.parametrize(
    ("status", "phase"),
    [
        ("COMPLETE", Phase.FILLED),
        ("CANCELLED AMO", Phase.CANCELLED),
        ("AMO CANCELLED", Phase.CANCELLED),
        ("Rejected", Phase.REJECTED),
        ("CANCEL PENDING", Phase.BEING_CANCELLED),
        ("TRIGGER PENDING", Phase.AWAITING_TRIGGER),
        ("MODIFY AMO REQ RECEIVED", Phase.ON_ITS_WAY),
        ("MODIFY REJECTED", Phase.UNRECOGNISED),
        ("SOMETHING NEW", Phase.UNRECOGNISED),
    ],
)
def test_a_status_is_classed_by_what_it_means(status, phase):
    assert phase_of(status) is phase
