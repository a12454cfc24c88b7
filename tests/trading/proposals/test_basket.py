"""Several orders under one approval, sent so that a short never goes without its hedge."""

import pytest

from tests.support.assistant import value_of
from tests.support.trader import Trader, code_of, limit, market
from tests.support.waiting import eventually


def states(result):
    return [leg["state"] for leg in result["legs"]]


def symbols_sent(trader):
    return [f"NFO:{write.fields['tradingsymbol']}" for write in trader.wire.writes]


@pytest.fixture
def hedge(trader):
    return trader.option("PE", 25500)


@pytest.fixture
def spread(trader, hedge):
    """The short leg is listed first, as an assistant may well list it."""
    return [market(trader.option("PE", 25800), -65), market(hedge, 65)]


async def waiting_on_hedge(trader, hedge, legs):
    trader.kite.hold_next_order(hedge)
    asked = await trader.ask("orders basket", legs=legs)
    asked.question.approve()
    await eventually(lambda: asked.approval.entry.attempts[0].state == "accepted")
    return asked


async def test_an_iron_condor_is_priced_in_one_call_and_placed_in_another(trader):
    terms = [("PE", 25800, -130, 100), ("PE", 25500, 130, 40)]
    terms += [("CE", 26200, -130, 110), ("CE", 26500, 130, 50)]
    legs = []
    for kind, strike, quantity, price in terms:
        trader.kite.pin_price(option := trader.option(kind, strike), price)
        legs.append(market(option, quantity, order_type="LIMIT", price=price))

    context = (await trader.call("orders preview", legs=legs))["context"]
    asked = await trader.ask("orders basket", legs=legs)
    assert not trader.wire.writes
    result = await asked.approve()

    assert asked.context == context
    assert context["Net premium"] == "₹15,600.00 (you receive)"
    assert (context["Max profit"], context["Max loss"]) == ("₹15,600.00", "₹23,400.00")
    assert context["Break-even"] == "25,680 and 26,320"
    assert "fill within 30 s" in asked.review.notes[0]
    assert asked.review.title == "Sell an iron condor on NIFTY, risking ₹23,400"
    assert [sorted(step.after) for step in asked.approval.proposal.steps] == [[], [], [0], [1]]
    assert (result["status"], states(result)) == ("sent", ["filled"] * 4)
    assert [it.fields["transaction_type"] for it in trader.wire.writes] == ["BUY"] * 2 + [
        "SELL"
    ] * 2


async def test_a_hedged_basket_shows_both_its_initial_and_its_final_margin(trader, spread):
    context = (await trader.call("orders preview", legs=spread))["context"]

    initial, final = (
        float(context[label].split()[0].strip("₹").replace(",", ""))
        for label in ("Initial margin", "Final margin")
    )
    assert 0 < final < initial


async def test_every_field_of_every_leg_is_shown(trader):
    legs = [limit(validity="TTL", validity_ttl=7), market("NSE:TCS", 2, market_protection=3)]
    asked = await trader.ask("orders basket", legs=legs)
    await asked.approve()

    lines = [str(it).upper() for part in asked.review.sections for it in part.lines]
    for write in trader.wire.writes:
        (line,) = [line for line in lines if write.fields["tag"].upper() in line]
        shown = line.replace(",", "")
        assert all(value.upper() in shown for value in write.fields.values())


async def test_shorts_close_then_longs_open_then_longs_close_then_shorts_open(trader):
    old_short, new_hedge, old_hedge, new_short = (
        trader.option("PE", strike) for strike in (25800, 25300, 25500, 25600)
    )
    trader.kite.set_position(old_short, "NRML", -65, 100)
    trader.kite.set_position(old_hedge, "NRML", 65, 50)
    legs = [(new_short, -65), (old_hedge, -65), (new_hedge, 65), (old_short, 65)]

    asked = await trader.ask("orders basket", legs=[market(*leg) for leg in legs])
    await asked.approve()

    assert symbols_sent(trader) == [old_short, new_hedge, old_hedge, new_short]
    assert asked.context["Max loss"] == "₹16,250.00 → ₹18,102.50 (of all your NIFTY)"


async def test_all_intraday_positions_are_exited_past_any_cap_and_without_typing(make_trader):
    trader = await make_trader(policy={"max_order_value": 0})
    held = {"NSE:TCS": 100, "NSE:SBIN": -300, trader.future("NIFTY"): 65}
    for instrument, quantity in held.items():
        trader.kite.set_position(instrument, "MIS", quantity, trader.kite.price(instrument))

    legs = [market(instrument, -quantity, "MIS") for instrument, quantity in held.items()]
    result = await (await trader.ask("orders basket", legs=legs)).approve(typed="")

    assert states(result) == ["filled"] * 3


async def test_a_large_basket_is_confirmed_by_its_rounded_value(trader):
    asked = await trader.ask("orders basket", legs=[limit(quantity=50), limit(quantity=40)])

    assert asked.approval.must_type == ("rounded value", 130_000)
    assert code_of(await asked.approve_in_vain(typed="50")) == "not_confirmed"


async def test_faults_are_named_by_leg_and_no_leg_goes(trader, hedge):
    error = await trader.refusal(
        "orders basket", legs=[limit(), market(hedge, 75), limit(price=None)]
    )

    assert "leg 2: quantity 75" in error
    assert "leg 3: price" in error
    for legs in ([], [limit()] * 21):
        assert "legs:" in await trader.refusal("orders basket", legs=legs)


@pytest.mark.parametrize(
    ("mishap", "state"),
    [
        (lambda trader, hedge: trader.kite.reject_next_order(hedge), "refused"),
        (lambda trader, _: trader.wire.throttle("POST", "/orders"), "refused"),
        (lambda trader, _: trader.wire.bad_gateway("POST", "/orders"), "unknown"),
    ],
    ids=["rejected", "refused", "unknown"],
)
async def test_the_short_is_not_sent_if_its_hedge_is(trader, spread, hedge, mishap, state):
    mishap(trader, hedge)

    result = await trader.do("orders basket", legs=spread)

    assert (result["status"], states(result)) == ("incomplete", ["never_sent", state])
    assert "It depends on 'Buy 65 NIFTY" in result["legs"][0]["reason"]
    assert symbols_sent(trader) == [hedge]


async def test_a_hedge_whose_reply_was_lost_is_found_and_the_short_follows(trader, spread):
    trader.wire.drop("POST", "/orders", after=True)

    assert states(await trader.do("orders basket", legs=spread)) == ["filled", "filled"]
    assert len(trader.wire.writes) == 2


async def test_a_hedge_that_only_partly_fills_stops_its_underlying_and_no_other(
    trader, spread, hedge
):
    asked = await waiting_on_hedge(trader, hedge, [*spread, market("NSE:TCS", 1)])
    attempts = asked.approval.entry.attempts
    trader.kite.fill_order(attempts[0].receipt["order_id"], 30)
    await eventually(lambda: attempts[1].status == "filled" and "30 of 65" in attempts[0].summary)

    await trader.in_time(asked.approval.finished.is_set)

    result = value_of(await trader.status(asked.id))
    assert states(result) == ["never_sent", "resting", "filled"]
    assert "did not fill within 30 s" in result["legs"][0]["reason"]
    assert result["legs"][1]["last_seen"]["filled_quantity"] == 30
    assert [write.method for write in trader.wire.writes] == ["POST", "POST"]  # nothing is unwound
    await asked.call


async def test_the_short_goes_once_a_slow_hedge_has_filled(trader, spread, hedge):
    asked = await waiting_on_hedge(trader, hedge, spread)
    assert symbols_sent(trader) == [hedge]

    trader.kite.fill_order(trader.kite.orders()[0]["order_id"])

    assert states(value_of(await asked.call)) == ["filled", "filled"]


async def test_the_first_leg_of_an_iceberg_is_not_the_whole_hedge(trader, spread, hedge):
    price = round(trader.kite.price(hedge) * 0.9)
    iceberg = {"variety": "iceberg", "iceberg_legs": 2, "iceberg_quantity": 195}
    legs = [
        spread[0] | {"quantity": 390},
        market(hedge, 390, order_type="LIMIT", price=price) | iceberg,
    ]
    asked = await waiting_on_hedge(trader, hedge, legs)

    trader.kite.fill_order(trader.kite.orders()[0]["order_id"])
    await eventually(lambda: "195 of 195" in asked.approval.entry.attempts[0].summary)
    await trader.in_time(asked.approval.finished.is_set)

    assert symbols_sent(trader) == [hedge]
    await asked.call


async def brief_pause(rig):
    await rig.account.policy_store.pause()
    await rig.set_policy(paused=False)


async def sleep(rig):
    rig.clock.shift_wall_clock(600)


@pytest.mark.parametrize(
    "event",
    [brief_pause, sleep, lambda rig: rig.account.session.log_out()],
    ids=["a pause", "a sleep", "a logout"],
)
async def test_every_unsent_leg_is_stopped_by(trader, spread, hedge, event):
    asked = await waiting_on_hedge(trader, hedge, spread)

    await event(trader.rig)
    trader.kite.fill_order(trader.kite.orders()[0]["order_id"])

    assert states(value_of(await asked.call))[0] == "never_sent"
    assert symbols_sent(trader) == [hedge]


async def test_nothing_resumes_after_a_restart(trader, spread, hedge):
    await trader.assistant.tools()  # or the client asks for them just as the app quits
    asked = await waiting_on_hedge(trader, hedge, spread)

    await trader.rig.restart()
    trader.kite.fill_order(trader.kite.orders()[0]["order_id"])

    assert states(value_of(await asked.call)) == ["never_sent", "resting"]
    trader = Trader(trader.rig, await trader.rig.connect())
    assert states(value_of(await trader.status(asked.id))) == ["never_sent", "filled"]
    assert symbols_sent(trader) == [hedge]
