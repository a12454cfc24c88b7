"""GTTs: which way they fire, and that a modification loses nothing."""

import json

import pytest

from tests.support.trader import STOP_GTT, code_of

BRACKET = {
    **{name: STOP_GTT[name] for name in ("tradingsymbol", "transaction_type", "product")},
    "trigger_type": "two-leg",
    "last_price": 1500,
    "upper_trigger_value": 1600,
    "upper_quantity": 20,
    "upper_limit_price": 1595,
    "lower_trigger_value": 1400,
    "lower_quantity": 10,
    "lower_limit_price": 1395,
}


def last_sent(trader):
    fields = trader.wire.writes[-1].fields
    return json.loads(fields["condition"]), json.loads(fields["orders"])


async def test_a_gtt_is_placed_listed_and_deleted_in_plain_sentences(trader):
    asked = await trader.ask("gtt place", **STOP_GTT)
    assert asked.review.headline == "Put a stop on 10 INFY at ₹1,400.00"
    assert asked.review.subject == "When the price falls to ₹1,400.00, sell 10 INFY at ₹1,395.00."
    trigger_id = (await asked.approve())["trigger_id"]
    assert [row["id"] for row in (await trader.call("gtt list"))["data"]] == [trigger_id]

    asked = await trader.ask("gtt delete", trigger_id=trigger_id)
    assert asked.review.subject.startswith("This will no longer happen: When the price falls")
    assert "This removes a stop-loss" in asked.text
    assert (await asked.approve())["trigger_id"] == trigger_id
    assert trader.kite.gtts() == []


async def test_two_legs_go_lower_first_each_with_its_own_order(trader):
    asked = await trader.ask("gtt place", **BRACKET)
    await asked.approve()

    assert asked.review.headline == "GTT: sell 10 or 20 INFY"
    assert asked.review.subject == (
        "When the price falls to ₹1,400.00, sell 10 INFY at ₹1,395.00. "
        "When the price rises to ₹1,600.00, sell 20 INFY at ₹1,595.00. "
        "Whichever comes first cancels the other."
    )
    assert asked.context["Value"] == "₹31,900.00"
    condition, orders = last_sent(trader)
    assert condition["trigger_values"] == [1400, 1600]
    assert [(order["quantity"], order["price"]) for order in orders] == [(10, 1395), (20, 1595)]


async def test_each_fault_is_named(trader):
    incomplete = {name: value for name, value in BRACKET.items() if name != "upper_quantity"}
    for arguments, advice in [
        (BRACKET | {"lower_trigger_value": 1700}, "must be below upper_trigger_value"),
        (BRACKET | {"lower_trigger_value": 1550}, "already been passed"),
        (BRACKET | {"quantity": 1}, "quantity: not for a two-leg GTT"),
        (incomplete, "upper_quantity: a two-leg GTT needs one"),
        (STOP_GTT | {"limit_price": 1395.03}, "use 1395 or 1395.1"),
        (STOP_GTT | {"product": "MIS"}, "CNC, NRML, MTF"),
    ]:
        assert advice in await trader.refusal("gtt place", **arguments)


async def test_the_last_price_sent_is_the_live_one_or_else_the_portfolios_or_else_the_callers(
    trader,
):
    for quantity, (change, sent, source) in enumerate(
        [
            (lambda: None, 1500, "from Kite's quote"),
            (lambda: trader.kite.set_options(free_plan=True), 1500, "from your portfolio"),
            (trader.kite.clear_holdings, 1480, "unverified"),
        ],
        1,
    ):
        change()
        asked = await trader.ask(
            "gtt place", **STOP_GTT | {"last_price": 1480, "quantity": quantity}
        )
        await asked.approve()
        assert source in asked.text
        assert last_sent(trader)[0]["last_price"] == sent


async def test_a_stop_that_the_market_has_passed_is_refused_rather_than_turned_round(trader):
    trader.kite.pin_price("NSE:INFY", 1380)

    assert "would fire the opposite way" in await trader.refusal("gtt place", **STOP_GTT)


@pytest.mark.parametrize(("trigger", "now"), [(1400, 1380), (1600, 1600)])
async def test_the_direction_is_checked_again_just_before_sending(trader, trigger, now):
    asked = await trader.ask("gtt place", **STOP_GTT | {"trigger_value": trigger})
    trader.kite.pin_price("NSE:INFY", now)
    trader.clock.advance(3)  # a quote serves for that long

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert not trader.wire.writes


async def test_a_different_last_price_is_still_the_same_request(trader):
    asked = await trader.ask("gtt place", **STOP_GTT)
    trader.kite.pin_price("NSE:INFY", 1490)

    error = await trader.refusal("gtt place", **STOP_GTT | {"last_price": 1490})

    assert code_of(error) == "already_pending"
    await asked.decline()


async def test_a_modification_keeps_what_is_omitted_except_the_last_price(trader):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400, 1600], product="MTF", quantity=7)
    trader.kite.pin_price("NSE:INFY", 1550)

    asked = await trader.ask("gtt modify", trigger_id=trigger_id, lower_trigger_value=1450)
    await asked.approve()

    assert "Trigger price: ₹1,400.00 → ₹1,450.00" in asked.text
    condition, orders = last_sent(trader)
    assert (condition["trigger_values"], condition["last_price"]) == ([1450, 1600], 1550)
    kept = [(order["product"], order["quantity"], order["price"]) for order in orders]
    assert kept == [("MTF", 7, 1400), ("MTF", 7, 1600)]


async def test_a_modification_that_cannot_be_made_is_refused(trader):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400])

    async def refusal(**changes):
        return await trader.refusal("gtt modify", trigger_id=trigger_id, **changes)

    assert "opposite way" in await refusal(trigger_value=1550)
    assert "already has those terms" in await refusal(trigger_value=1400)
    assert "can't change" in await refusal(tradingsymbol="TCS", quantity=2)
    assert "lower_quantity: a two-leg GTT needs one" in await refusal(trigger_type="two-leg")
    trader.kite.pin_price("NSE:INFY", 1390)
    assert "is triggered" in await refusal(quantity=2)


async def test_dropping_the_stop_of_a_bracket_is_warned_of(trader):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400, 1600])
    target = {"trigger_type": "single", "trigger_value": 1600, "quantity": 1, "limit_price": 1600}

    asked = await trader.ask("gtt modify", trigger_id=trigger_id, **target)

    assert "Triggers: two-leg → single" in asked.text
    assert "This removes a stop-loss" in asked.text
    await asked.approve()


async def test_a_trailing_gtt_can_be_deleted_but_not_overwritten(trader):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400], trailing_points=10)

    error = await trader.refusal("gtt modify", trigger_id=trigger_id, quantity=2)

    assert "trailing-single" in error
    await trader.do("gtt delete", trigger_id=trigger_id)


@pytest.mark.parametrize(("what", "change"), [("gtt modify", {"quantity": 2}), ("gtt delete", {})])
async def test_a_write_is_void_if_the_gtt_fires_meanwhile(trader, what, change):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400])
    asked = await trader.ask(what, trigger_id=trigger_id, **change)
    trader.kite.pin_price("NSE:INFY", 1390)
    trader.kite.pin_price("NSE:INFY", 1500)

    assert code_of(await asked.approve_in_vain()) == "parameters_changed"
    assert not trader.wire.writes


async def test_a_stored_gtt_with_no_last_price_is_given_no_direction(trader):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400])
    (row,) = trader.kite.gtts()
    del row["condition"]["last_price"]
    trader.wire.reply("GET", "/gtt", body={"status": "success", "data": row})

    asked = await trader.ask("gtt delete", trigger_id=trigger_id)

    assert "When the price reaches ₹1,400.00" in asked.text
    await asked.approve()


@pytest.mark.parametrize("difference", [{"product": "MTF"}, {"transaction_type": "BUY"}])
async def test_legs_that_differ_are_not_made_alike_by_a_modification(trader, difference):
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400, 1600])
    (row,) = trader.kite.gtts()
    row["orders"][1] |= difference
    trader.wire.reply("GET", "/gtt", body={"status": "success", "data": row})

    error = await trader.refusal("gtt modify", trigger_id=trigger_id, lower_quantity=2)

    assert "would lose" in error


async def test_a_stored_gtt_that_cannot_be_read_is_a_clear_error(trader):
    trader.wire.reply("GET", "/gtt", body={"status": "success", "data": {"condition": None}})

    error = await trader.refusal("gtt modify", trigger_id=1, quantity=5)

    assert error.startswith("Kite API error [DataException]")


async def test_a_refusal_that_rests_on_a_holdings_price_says_that_it_is_not_live(make_trader):
    trader = await make_trader(free_plan=True)
    raised = STOP_GTT | {"last_price": 1600, "trigger_value": 1550, "limit_price": 1545}

    assert "from the portfolio and is not live" in await trader.refusal("gtt place", **raised)
