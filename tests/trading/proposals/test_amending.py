"""Modifying and cancelling an order."""

import json

import pytest

from tests.support.assistant import error_of, value_of
from tests.support.trader import code_of, limit, market


@pytest.fixture
def order_id(trader):
    return trader.kite.place_order(**limit(exchange="NSE", quantity=60))


async def test_a_new_price_goes_with_its_type_and_without_the_quantity(trader, order_id):
    asked = await trader.ask("orders modify", order_id=order_id, price=1460, quantity=60)
    await asked.approve()

    assert asked.review.headline == "Change INFY order: ₹1,450.00 → ₹1,460.00"
    assert "So far: 0 of 60 filled" in asked.text
    assert trader.wire.writes[0].fields == {
        "order_type": "LIMIT",
        "price": "1460",
        "order_id": order_id,
        "variety": "regular",
    }


async def test_changing_to_market_drops_the_price_and_adds_protection(trader, order_id):
    asked = await trader.ask("orders modify", order_id=order_id, order_type="MARKET")
    await asked.approve()

    assert "Type: LIMIT → MARKET" in asked.text
    (sent,) = trader.wire.writes
    assert "price" not in sent.fields
    assert sent.fields["market_protection"] == "-1"


async def test_the_variety_is_the_orders_own(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE", variety="amo"))

    assert "is 'amo'" in await trader.refusal("orders cancel", order_id=order_id, variety="regular")
    await trader.do("orders modify", order_id=order_id, quantity=5)
    await trader.do("orders cancel", order_id=order_id)

    assert {write.path for write in trader.wire.writes} == {f"/orders/amo/{order_id}"}


async def test_a_change_that_cannot_be_made_is_refused(trader, order_id):
    async def refusal(**changes):
        return await trader.refusal("orders modify", order_id=order_id, **changes)

    assert "give at least one of" in await refusal()
    assert "already has those terms" in await refusal(price=1450)
    assert "use 1460 or 1460.1" in await refusal(price=1460.05)
    trader.kite.fill_order(order_id, 20)
    assert "partly filled" in await refusal(quantity=50)
    trader.kite.fill_order(order_id)
    assert "already COMPLETE, with 60 of 60 filled" in await refusal(price=1460)


@pytest.mark.parametrize(
    ("change", "filled", "reason"),
    [({"quantity": 80}, 20, "has started to fill"), ({"price": 1460}, 60, "is now COMPLETE")],
)
async def test_a_change_is_void_if_fills_overtake_it(trader, order_id, change, filled, reason):
    asked = await trader.ask("orders modify", order_id=order_id, **change)
    trader.kite.fill_order(order_id, filled)

    error = await asked.approve_in_vain()

    assert code_of(error) == "parameters_changed"
    assert reason in error
    assert not trader.wire.writes


async def test_new_fills_do_not_void_a_change_of_price(trader, order_id):
    asked = await trader.ask("orders modify", order_id=order_id, price=1460)
    trader.kite.fill_order(order_id, 20)

    await asked.approve()

    assert trader.kite.orders()[0]["price"] == 1460


async def test_two_changes_approved_together_do_not_combine(trader, order_id):
    larger = await trader.ask("orders modify", order_id=order_id, quantity=65)
    dearer = await trader.ask("orders modify", order_id=order_id, price=1490)

    larger.question.approve()
    dearer.question.approve()

    value_of(await larger.call)
    assert "modified elsewhere" in error_of(await dearer.call)
    assert len(trader.wire.writes) == 1


async def test_a_change_is_not_sent_if_the_order_cannot_be_read_again(trader, order_id):
    asked = await trader.ask("orders modify", order_id=order_id, price=1460)
    trader.wire.refuse("GET", "/orders/", status=400, error_type="GeneralException", message="No")

    assert (await asked.approve_in_vain()).endswith("Nothing was sent.")
    assert not trader.wire.writes


async def test_cancelling_a_partly_filled_order_reports_exactly_what_filled(trader, order_id):
    trader.kite.fill_order(order_id, 20)

    asked = await trader.ask("orders cancel", order_id=order_id)
    cancelled = await asked.approve()

    assert "20 of 60 have filled and stay." in asked.review.warnings
    assert cancelled["last_seen"] == {
        "status": "CANCELLED",
        "quantity": 60,
        "filled_quantity": 20,
        "average_price": 1450,
    }
    (notice,) = trader.person.notices
    assert (notice.title, notice.body) == (
        "Order cancelled",
        "Buy 60 INFY: 20 of 60 filled at ₹1,450.00",
    )


async def test_removing_a_stop_loss_is_warned_of(trader):
    stop = market("NSE:INFY", -10, "CNC", order_type="SL-M", trigger_price=1400)
    order_id = trader.kite.place_order(**stop)

    for asked in (
        await trader.ask("orders cancel", order_id=order_id),
        await trader.ask("orders modify", order_id=order_id, order_type="LIMIT", price=1550),
    ):
        assert "This removes a stop-loss" in asked.text
        assert "Sell 10 INFY at market once it reaches ₹1,400.00" in asked.text
        await asked.decline()


async def test_cancelling_a_cover_orders_stop_is_shown_as_an_exit(trader):
    parent = trader.kite.place_order(**market("NSE:INFY", 10, variety="co", trigger_price=1450))
    stop = trader.kite.orders()[1]["order_id"]

    asked = await trader.ask("orders cancel", order_id=stop)
    result = await asked.approve()

    assert asked.review.headline == "Exit position: sell 10 INFY at market"
    assert dict(trader.wire.writes[0].query) == {"parent_order_id": parent}
    assert "exits the cover order's position" in result["note"]


async def test_an_order_with_fields_missing_can_be_cancelled_and_shows_no_false_zero(
    trader, order_id
):
    sparse = limit(exchange="NSE", order_id=order_id, status="OPEN", filled_quantity=None)
    trader.wire.reply("GET", "/orders/", body={"status": "success", "data": [sparse]})

    asked = await trader.ask("orders cancel", order_id=order_id)

    assert "So far: fills unknown" in asked.text
    assert (await asked.approve())["last_seen"]["status"] == "CANCELLED"


async def test_zerodhas_sample_history_can_be_modified(trader, zerodha_data):
    history = json.loads((zerodha_data / "kite-responses" / "order_info.json").read_text())
    trader.wire.reply("GET", "/orders/", body=history)

    asked = await trader.ask("orders modify", order_id="171229000724687", price=790)

    assert "Price: ₹300.10 → ₹790.00" in asked.text
    await asked.decline()


ICEBERG = limit(
    exchange="NSE", variety="iceberg", quantity=100, iceberg_legs=4, iceberg_quantity=25
)


async def test_an_iceberg_is_valued_with_the_legs_that_its_history_leaves_out(trader):
    order_id = trader.kite.place_order(**ICEBERG)

    assert "can't change it" in await trader.refusal("orders modify", order_id=order_id, quantity=9)
    asked = await trader.ask("orders modify", order_id=order_id, price=1460)

    assert asked.context["Value"] == "₹1,46,000.00"
    assert "In later legs: 75" in asked.text
    assert await asked.approve()


async def test_an_icebergs_later_leg_is_changed_under_its_parent_and_is_no_exit(trader):
    parent = trader.kite.place_order(**ICEBERG)
    trader.kite.fill_order(parent)
    leg = trader.kite.orders()[1]["order_id"]

    await trader.do("orders modify", order_id=leg, price=1460)
    cancelled = await trader.do("orders cancel", order_id=leg)

    modifying, cancelling = trader.wire.writes
    assert modifying.fields["parent_order_id"] == cancelling.query["parent_order_id"] == parent
    assert cancelled["note"].startswith("Kite accepted the cancellation")
