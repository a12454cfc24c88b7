"""A review says what would happen and what could be lost."""

import json

import pytest

from tests.support.trader import STOP_GTT, limit, market, order_alert

TCS = "NSE:TCS"


async def preview(trader, **order):
    return await trader.call("orders preview", **order)


async def review_of(trader, what, **arguments):
    asked = await trader.ask(what, **arguments)
    await asked.decline()
    return asked.review


def figures(review):
    return {line.label: line.value for line in review.figures}


def priced(trader, kind, strike, price):
    trader.kite.pin_price(option := trader.option(kind, strike), price)
    return option


async def test_an_orders_headline_is_its_effect_on_the_position(trader):
    trader.kite.set_position(TCS, "MIS", 100, 3190)
    trader.kite.set_position("NSE:SBIN", "MIS", -10, 790)
    stop = market(TCS, -100, order_type="SL-M", trigger_price=3100)

    for order, headline in [
        (market(TCS, -100), "Exit TCS: sell all 100, +₹1,000 P&L"),
        (market(TCS, -40), "Reduce TCS: sell 40 of 100, +₹400 P&L"),
        (market(TCS, -150), "Reverse TCS: sell 150, leaving 50 short, unlimited risk"),
        (market("NSE:SBIN", 10), "Exit SBIN: buy back all 10, −₹100 P&L"),
        (market("NSE:M&M", -5), "Sell short 5 M&M, unlimited risk"),
        (market("NSE:M&M", -5, variety="co", trigger_price=3600), "Sell short 5 M&M, risking ₹500"),
        (stop, "Put a stop on 100 TCS at ₹3,100.00"),
        (market("NSE:M&M", 5, variety="co", trigger_price=3400), "Buy 5 M&M, risking ₹500"),
    ]:
        assert (await preview(trader, **order))["headline"] == headline


async def test_an_options_headline_has_its_risk(trader):
    call, put = priced(trader, "CE", 26200, 100), priced(trader, "PE", 25800, 80)

    for legs, headline in [
        ([market(call, 65)], "Buy 65 NIFTY 12 Jan 26,200 call, risking ₹6,500"),
        ([market(call, -65), market(put, -65)], "Sell a strangle on NIFTY, unlimited risk"),
    ]:
        assert (await preview(trader, legs=legs))["headline"] == headline


async def test_a_roll_shows_the_books_payoff_before_and_after_with_the_spot(trader):
    wing, old, new = (priced(trader, "PE", *it) for it in ((25600, 50), (25800, 100), (25900, 130)))
    trader.kite.set_position(wing, "NRML", 65, 60)
    trader.kite.set_position(old, "NRML", -65, 120)

    review = await review_of(trader, "orders basket", legs=[market(new, -65), market(old, 65)])

    assert review.title == "Roll the short NIFTY 12 Jan 25,800 put to 12 Jan 25,900 put"
    assert figures(review)["Max loss"] == "₹9,100.00 → ₹13,650.00"
    assert figures(review)["P&L"] == "+₹1,300.00"
    chart = review.chart
    assert (chart.before[0][1], chart.after[0][1], chart.spot) == (-9100, -13650, 26000)
    assert review.warnings == (
        "This raises the most that your NIFTY positions can lose, by ₹4,550.",
    )


@pytest.mark.parametrize(
    ("stop", "loss", "warnings"),
    [
        (350, "₹12,350.00", ()),  # a higher trigger, but on a dearer contract
        (400, "₹15,600.00", ("This loosens the stop: the new one would lose ₹2,600 more.",)),
    ],
)
async def test_a_rolled_naked_short_has_both_stops_and_its_worst_case(trader, stop, loss, warnings):
    old, new = priced(trader, "PE", 25800, 100), trader.kite.contracts("NIFTY", "PE", 25800)[2]
    trader.kite.pin_price(new, 160)
    trader.kite.set_position(old, "NRML", -65, 150)
    trader.kite.add_gtt(old, [300], quantity=65, product="NRML", transaction_type="BUY")

    review = await review_of(trader, "plan roll", instrument=old, to=new, stop=stop)

    assert figures(review)["Loss if stopped"] == f"₹13,000.00 → {loss}"
    assert figures(review)["Max loss"] == "₹16,66,600.00"
    assert review.warnings == warnings


async def test_a_short_future_has_unlimited_risk_unless_it_has_cover_or_a_stop(trader):
    future = trader.future("NIFTY")
    entry = {"instrument": future, "transaction_type": "SELL", "product": "NRML", "quantity": 65}
    trader.kite.pin_price(future, 26100)

    bare = await review_of(trader, "orders place", **market(future, -65))
    stopped = await review_of(trader, "plan enter", **entry, stop=26200)
    trader.kite.set_position(trader.kite.contracts("NIFTY", "CE", 26200)[-1], "NRML", 65, 100)
    covered = await review_of(trader, "orders place", **market(future, -65))

    assert (bare.stake, stopped.stake, covered.stake) == ("unlimited risk", "risking ₹6,500", "")


async def test_a_risk_that_counts_on_a_far_limit_stays_out_of_the_headline(trader):
    wing, short = priced(trader, "CE", 26400, 60), priced(trader, "CE", 26200, 100)
    legs = [market(wing, 65, order_type="LIMIT", price=5), market(short, -65)]

    shown = await preview(trader, legs=legs)

    assert "risking" not in shown["headline"]
    assert shown["context"]["Max loss"] == "₹6,825.00 (if every order fills)"


async def test_a_switch_is_typed_as_its_sales_and_purchases_together(trader):
    legs = [market("NSE:INFY", -50, "CNC"), market(TCS, 20, "CNC")]

    asked = await trader.ask("orders basket", legs=legs)

    assert asked.review.title == "Sell INFY, buy TCS"
    assert asked.approval.must_type == ("total of sales and purchases", 139_000)
    await asked.decline()


async def test_a_conversion_has_the_cash_that_it_needs(trader):
    trader.kite.set_position(TCS, "MIS", 20, 3200)
    trader.kite.set_cash(20_000)

    review = await review_of(
        trader, "orders convert", tradingsymbol="TCS", old_product="MIS", new_product="CNC"
    )

    assert figures(review)["Extra cash needed"] == "₹51,200.00"
    assert figures(review)["Funds available"] == "₹7,200.00"
    assert review.warnings == ("Converting it needs ₹51,200.00 more, and ₹7,200.00 is available.",)


@pytest.mark.parametrize(("held", "trigger", "side"), [(50, 3100, "long"), (-50, 3300, "short")])
async def test_removing_a_positions_stop_says_which_way_it_is_held(trader, held, trigger, side):
    trader.kite.set_position(TCS, "MIS", held, 3200)
    stop = trader.kite.place_order(**market(TCS, -held, order_type="SL-M", trigger_price=trigger))

    review = await review_of(trader, "orders cancel", order_id=stop)

    assert review.title == f"Remove the stop on 50 TCS held {side}"


async def test_an_entry_with_a_stop_has_its_risk_once_and_its_reward(trader):
    terms = {"instrument": "NSE:M&M", "transaction_type": "BUY", "product": "CNC", "price": 3400}

    review = await review_of(trader, "plan enter", **terms, stop=3300, target=3700, risk=2000)

    assert review.stake == "risking ₹2,000"
    assert figures(review)["Gain at target"] == "₹6,000.00"
    assert review.as_text().count("₹2,000") == 1
    assert "only if Kite Desktop is then still running on this login" in review.warnings[0]
    assert "gap" in review.notes[0]


async def test_a_table_groups_sales_and_purchases_and_says_what_waits_for_what(trader):
    trader.kite.add_gtt("NSE:INFY", [1400], quantity=100)
    trader.kite.set_cash(0)
    legs = [market("NSE:M&M", 2, "CNC"), market("NSE:INFY", -100, "CNC")]
    legs += [market(TCS, 1, "CNC", validity="IOC")]

    review = await review_of(trader, "orders basket", legs=legs)

    assert [line for group in review.table for line in group.as_lines()] == [
        "Sales:",
        "1. Sell 100 INFY at ≈ ₹1,500.00; ₹1,50,000.00",
        "Purchases, ₹10,200.00 in all:",
        "2. Buy 2 M&M at ≈ ₹3,500.00; ₹7,000.00; after step 1",
        "3. Buy 1 TCS at ≈ ₹3,200.00; ₹3,200.00; Immediate or cancel (IOC); after step 1",
        "Stops and orders to cancel or reduce:",
        "4. Cancel 100 stop GTT on INFY at ₹1,400.00; after step 1",
    ]


async def test_after_market_steps_are_said_to_go_together(trader):
    legs = [limit(variety="amo"), limit(variety="amo", tradingsymbol="TCS", price=3150)]

    review = await review_of(trader, "orders basket", legs=legs)

    assert review.flags == ("After market (AMO)",)
    assert "they go together" in review.notes[0]


async def test_a_changed_field_that_the_headline_lacks_stays_in_view(trader):
    order_id = trader.kite.place_order(exchange="NSE", **limit(validity="TTL", validity_ttl=30))

    review = await review_of(trader, "orders modify", order_id=order_id, price=1460, validity="DAY")

    assert review.flags == ("Validity TTL → DAY",)


async def test_moving_or_removing_a_stop_says_so(trader):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1450], quantity=10)

    loosened = await review_of(trader, "gtt modify", **STOP_GTT, trigger_id=trigger_id)
    removed = await review_of(trader, "gtt delete", trigger_id=trigger_id)

    assert loosened.title == "Loosen the stop on 10 INFY: ₹1,450.00 → ₹1,400.00"
    assert figures(loosened).items() >= {("Loss if stopped", "₹1,000.00"), ("Stop", "6.7% below")}
    assert removed.title == "Remove the stop on 10 INFY"
    assert figures(removed) == {"Left with no stop": "₹15,000.00"}


@pytest.mark.parametrize(("consent", "count"), [("physical", 0), ("consent", 1)])
async def test_a_trigger_that_sells_holdings_warns_an_account_with_no_ddpi(
    make_trader, consent, count
):
    trader = await make_trader(demat_consent=consent)
    alert = order_alert(limit(transaction_type="SELL", price=1395))
    moved = STOP_GTT | {"trigger_id": trader.kite.add_gtt("NSE:INFY", [1450], quantity=10)}

    for what, arguments in (
        ("gtt place", STOP_GTT),
        ("gtt modify", moved),
        ("plan protect", {"stop_percent": 8, "target_percent": 20}),
        ("alerts create", alert),
    ):
        review = await review_of(trader, what, **arguments)
        assert sum("has no DDPI" in warning for warning in review.warnings) == count


async def test_a_value_that_passes_a_cap_while_it_is_shown_is_warned_of(make_trader):
    trader = await make_trader(policy={"max_order_value": 15_100})
    asked = await trader.ask("orders place", **market("NSE:INFY", 10, "CNC"))
    asked.approval.assessment.keep_fresh()

    trader.kite.pin_price("NSE:INFY", 1515)
    await trader.in_time(lambda: asked.question.review.news)

    assert asked.question.review.refusal.startswith("Your cap blocks this")
    assert "₹15,150.00, is above the cap of ₹15,100.00" in asked.question.review.as_text()
    await asked.decline()


async def test_a_preview_of_fifty_stops_and_targets_fits_in_8_kb(make_trader):
    trader = await make_trader(holdings=50, demat_consent="consent")

    reply = await trader.begin("plan protect", stop_percent=8, target_percent=20, preview=True)

    assert len(reply.content[0].text.encode()) < 8000
    assert len(json.loads(reply.content[0].text)["steps"]) > 50
