"""Properties of the parts that need no Kite."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.alert import as_insertion, item_fields
from kite_desktop.broker.models.gtt import Gtt, GttLeg
from kite_desktop.broker.models.order import Order
from kite_desktop.broker.models.order_status import OrderStatus
from kite_desktop.broker.models.position import Position
from kite_desktop.broker.models.row import Listing
from kite_desktop.broker.writes import Write, as_fields
from kite_desktop.catalog.instrument import Instrument
from kite_desktop.catalog.lookup import InstrumentLookup
from kite_desktop.portfolio.snapshot import Snapshot
from kite_desktop.trading.proposals.orders.modify import ModifyOrder
from kite_desktop.trading.proposals.orders.place import PlaceOrder
from kite_desktop.trading.proposals.orders.requests import OrderRequest, normalise_order
from kite_desktop.trading.proposals.proposal import Proposal, Step
from kite_desktop.trading.proposals.validation import Validator
from kite_desktop.trading.review.review import Line
from kite_desktop.trading.risk.effect import effect_of

LOT, TICK = 65, Decimal("0.05")
CALL = Instrument(
    *("NFO", "NIFTYCE", 1, "NIFTY", "CE", "NFO-OPT", True, None, date(2027, 2, 1)),
    *(Decimal(26000), LOT, TICK, 1, None),
)
FURTHER_CALL = replace(CALL, tradingsymbol="NIFTYFARCE", strike=Decimal(26500))
LISTED = {each.tradingsymbol: each for each in (CALL, FURTHER_CALL)}
LISTINGS = InstrumentLookup(
    SimpleNamespace(find=lambda _, name: LISTED.get(name)), True, date(2027, 1, 5)
)

sides = st.sampled_from(["BUY", "SELL"])
lots = st.integers(1, 20).map(lambda count: count * LOT)
prices = st.integers(1, 10**6).map(lambda ticks: ticks * TICK)


def terms(quantity, price, side="BUY"):
    what = {"exchange": "NFO", "tradingsymbol": "NIFTYCE", "product": "NRML", "order_type": "LIMIT"}
    return what | {"transaction_type": side, "quantity": quantity, "price": float(price)}


def normalised(*order):
    return normalise_order(OrderRequest(**terms(*order)), Validator(LISTINGS))


def position(symbol, quantity):
    return {"exchange": "NFO", "tradingsymbol": symbol, "product": "NRML", "quantity": quantity}


def holding(*positions):
    return Snapshot(LISTINGS, Listing(), Listing.of(Position, positions))


def placing(*order):
    return Step(PlaceOrder(as_fields(**terms(*order)), CALL))


@given(lots | st.integers(1, 2000), prices | st.decimals("0.01", "9999", places=2))
def test_an_order_is_sent_exactly_as_given_or_is_refused(quantity, price):
    try:
        order = normalised(quantity, price).order
    except InvalidInput:
        assert quantity % LOT or price % TICK
    else:
        assert (order.quantity, order.price) == (quantity, price)
        assert quantity % LOT == price % TICK == 0


@given(lots, prices, lots, prices)
def test_two_orders_are_the_same_only_if_all_but_their_generated_tags_are(a, b, c, d):
    one, again, other = normalised(a, b), normalised(a, b), normalised(c, d)

    assert one.order.tag != again.order.tag
    assert Proposal.of(one).identity == Proposal.of(again).identity
    assert (Proposal.of(one).identity == Proposal.of(other).identity) == ((a, b) == (c, d))


@given(st.integers(-50, 50), st.lists(st.tuples(sides, st.integers(1, 30))))
def test_exits_never_add_up_to_more_than_the_position(held, wishes):
    snapshot, left = holding(position("NIFTYCE", held)), held
    ledger = snapshot.ledger.copy()
    for side, quantity in wishes:
        (effect,) = effect_of(placing(quantity, 1, side), ledger, snapshot).orders
        if effect.gets_out and not effect.is_protection:
            ledger.add([effect.pending])
            order = effect.order
            assert 0 <= (left + order.signed_quantity) / left < 1
            left += order.signed_quantity


@given(lots, lots, lots)
def test_selling_a_hedge_is_an_exit_only_while_the_rest_still_covers_the_short(short, long, sold):
    snapshot = holding(position("NIFTYFARCE", -short), position("NIFTYCE", long))

    effect = effect_of(placing(sold, 1, "SELL"), snapshot.ledger, snapshot)

    assert effect.gets_out == (long - sold >= short)


@given(st.lists(st.tuples(lots, prices), min_size=2, max_size=6))
def test_no_run_of_modifications_counts_for_less_than_placing_the_last(steps):
    def added(action, quantity, price):
        snapshot = holding()
        return effect_of(Step(action), snapshot.ledger, snapshot, [quantity * price]).added_value

    counted = added(normalised(*steps[0]), *steps[0])
    for before, (quantity, price) in pairwise(steps):
        change = as_fields(quantity=quantity, order_type="LIMIT", price=price)
        resting = OrderStatus.parse(terms(*before) | {"order_id": "1", "status": "OPEN"})
        counted += added(ModifyOrder(resting, CALL, change), quantity, price)

    assert counted >= steps[-1][0] * steps[-1][1]


@given(st.lists(st.tuples(prices, lots, prices), min_size=1, max_size=2), sides, prices)
def test_a_gtt_reads_back_from_its_request_as_itself(legs, side, last_price):
    legs = tuple(
        GttLeg(at, Order.from_fields(terms(size, price, side))) for at, size, price in legs
    )
    gtt = Gtt("single" if len(legs) == 1 else "two-leg", legs, last_price)

    assert Gtt.from_write(Write("POST", "/gtt/triggers", gtt.fields)) == gtt


@given(lots, prices, sides)
def test_an_alerts_order_reads_back_from_its_request_as_itself(quantity, price, side):
    shown = item_fields({"params": dict(normalised(quantity, price, side).fields)})

    assert item_fields(json.loads(json.dumps(as_insertion(shown, 1)))) == shown


@given(st.text())
def test_outside_text_cannot_add_or_reorder_lines_in_a_review(text):
    line = str(Line("Name", f"{text}\n\u202e", was=text, note=text))

    assert len(line.splitlines()) <= 1
    assert "\u202e" not in line
