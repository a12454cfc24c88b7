"""What a review adds from the market and the account, and `preview`, which returns it."""

import json

import pytest

from tests.support.trader import STOP_GTT, code_of, limit, market
from tests.support.waiting import eventually


async def test_the_context_has_the_price_value_margin_charges_and_the_position_after(trader):
    context = (await trader.call("orders preview", **limit()))["context"]

    assert context.pop("Last price").startswith("₹1,500.00 (at 10:30:")
    assert context.pop("Charges").startswith("₹")
    assert context == {
        "Value": "₹14,500.00",
        "Margin": "₹14,500.00 (₹10,00,000.00 available)",
        "Funds available": "₹10,00,000.00",
        "Bid / ask": "₹1,499.90 / ₹1,500.10",
        "Shares after": "110 (100 now)",
    }


async def test_a_preview_is_the_dialogs_review_with_no_dialog_and_no_record(trader):
    order = limit(tag="mine", price=1380)
    preview = await trader.call("orders preview", **order)
    assert trader.person.questions == trader.wire.writes == []
    assert not trader.rig.core.trading.journal.open_entries

    asked = await trader.ask("orders place", **order)

    shown = asked.review.as_json()
    assert shown["context"].pop("Last price")[:9] == preview["context"].pop("Last price")[:9]
    assert preview.items() >= shown.items()
    assert preview["warnings"] == ["₹1,380.00 is 8% below INFY's last price of ₹1,500.00."]
    assert (preview["submitted"], preview["blocked_by"]) == (False, None)
    await asked.decline()


@pytest.mark.parametrize(
    ("policy", "code"), [({"paused": True}, "paused"), ({"max_order_value": 1}, "limit_exceeded")]
)
async def test_a_preview_says_what_would_block_it(make_trader, policy, code):
    trader = await make_trader(policy=policy)

    preview = await trader.call("orders preview", **limit())

    assert (code_of(preview["blocked_by"]), preview["value"]) == (code, 14_500)


async def test_the_dialog_opens_before_the_context_and_settles_without_it(trader):
    trader.kite.clear_holdings()
    trader.wire.hang("GET", "/quote", times=None)
    trader.wire.hang("POST", "/margins", times=None)
    call = trader.begin("orders place", **market("NSE:M&M", 1))

    (question,) = await eventually(lambda: trader.person.questions)
    assert "Value: …" in question.text
    question.approval.assessment.hurry()
    await trader.in_time(lambda: question.approval.assessment.is_settled)

    assert "Value: Unknown" in question.text
    assert "₹0.00" not in question.text
    question.decline()
    await call


async def test_on_the_free_plan_values_are_estimates_and_orders_work(make_trader):
    trader = await make_trader(free_plan=True)

    held = await trader.ask("orders place", **market("NSE:INFY", -10, "CNC"))
    assert held.context["Last price"] == "₹1,500.00 (from your portfolio; not live)"
    assert held.context["Value"] == "₹15,000.00 (an estimate)"
    await held.approve()

    trader.kite.clear_holdings()
    new = await trader.ask("orders place", **market("NSE:M&M", 1, "CNC"))
    assert new.context["Last price"] == "₹3,500.00 (from Kite's margin for delivery; not live)"
    assert new.context["Value"] == "₹3,500.00 (an estimate)"
    await new.approve()

    legs = [market("NSE:M&M", 1, "CNC"), market("NSE:TCS", 1, "CNC")]
    assert (await trader.call("orders preview", legs=legs))["value"] == 6700


async def test_an_exit_that_other_orders_already_make_is_warned_of(trader):
    trader.kite.set_position("NSE:TCS", "MIS", 10, 3200)
    trader.kite.place_order(**market("NSE:TCS", -10, order_type="SL-M", trigger_price=3100))

    exit = market("NSE:TCS", -10, keep_stops=True)
    (warning,) = (await trader.call("orders preview", **exit))["warnings"]

    assert "they are for more than you hold" in warning


async def test_selling_a_hedge_is_warned_of(trader):
    hedge = trader.option("CE", 26500)
    trader.kite.set_position(trader.option("CE", 26200), "NRML", -65, 100)
    trader.kite.set_position(hedge, "NRML", 65, 50)

    (warning,) = (await trader.call("orders preview", **market(hedge, -65)))["warnings"]

    assert "may leave a short position without its cover" in warning


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("/portfolio/positions", {"net": [{"tradingsymbol": "INFY", "quantity": None}]}),
        ("/portfolio/holdings", [None]),
        ("/orders", [{"status": None}]),
        ("/user/margins", {"equity": {"net": "plenty"}}),
        ("/margins/orders", [None]),
        ("/quote", {"NSE:INFY": {"last_price": "n/a"}}),
    ],
)
async def test_a_reply_that_makes_no_sense_costs_only_its_own_part_of_the_context(
    trader, path, data
):
    method = "POST" if path.startswith("/margins") else "GET"
    trader.wire.reply(method, path, body={"status": "success", "data": data})

    asked = await trader.ask("orders place", **limit())

    assert asked.context["Value"] == "₹14,500.00"
    assert sum(text == "Unknown" for text in asked.context.values()) <= 2
    assert "₹0.00" not in asked.text
    await asked.approve()


async def test_zerodhas_samples_fill_the_whole_context(trader, zerodha_data):
    for path, name in {
        "/portfolio/positions": "positions",
        "/portfolio/holdings": "holdings",
        "/orders": "orders",
        "/user/margins": "margins",
        "/margins/orders": "order_margins",
        "/quote": "quote",
        "/gtt/triggers": "gtt_get_orders",
        "/alerts": "alerts_get",
    }.items():
        sample = json.loads((zerodha_data / "kite-responses" / f"{name}.json").read_text())
        trader.wire.reply(None, path, body=sample, times=None)

    for what, arguments in [
        ("orders place", limit()),
        ("gtt place", STOP_GTT | {"trigger_value": 1300, "limit_price": 1295}),
    ]:
        asked = await trader.ask(what, **arguments)
        assert "Unknown" not in asked.context.values()
        await asked.decline()


async def test_an_empty_commodity_ledger_is_not_taken_for_having_no_funds(trader):
    funds = {"equity": {"enabled": True, "net": 900_000}, "commodity": {"enabled": True, "net": 0}}
    trader.wire.reply("GET", "/user/margins", body={"data": funds})

    preview = await trader.call("orders preview", **market(trader.future("CRUDEOIL"), 1))

    assert "₹9,00,000.00 available" in preview["context"]["Margin"]
