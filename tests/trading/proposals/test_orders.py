"""An order's path through the real `kite mcp`, from the call to the order book."""

import pytest

from tests.support.assistant import RESTING_BUY, error_of, value_of


@pytest.mark.parametrize("era", ["2026-07-28", "legacy"])
async def test_an_approved_order_is_placed_then_modified_then_cancelled(rig, era):
    assistant = await rig.connect(mode=era)

    placing = assistant.begin("orders", mode="place", **RESTING_BUY)
    question = await rig.person.next_question()
    assert question.review.headline == "Buy 10 INFY"
    assert question.approval.caller.name == "Test Assistant"
    assert not rig.wire.writes
    question.approve()
    placed = value_of(await placing)

    (order,) = rig.orders()
    assert (order["order_id"], order["tag"]) == (placed["order_id"], placed["tag"])
    assert (order["status"], order["quantity"], order["price"]) == ("OPEN", 10, 1450)
    assert placed["tag"] in question.text

    modifying = assistant.begin("orders", mode="modify", order_id=order["order_id"], price=1460.5)
    question = await rig.person.next_question()
    assert "Price: ₹1,450.00 → ₹1,460.50" in question.text
    assert "Status: OPEN at" in question.text
    question.approve()
    value_of(await modifying)
    assert rig.orders()[0]["price"] == 1460.5

    cancelling = assistant.begin("orders", mode="cancel", order_id=order["order_id"])
    (await rig.person.next_question()).approve()
    assert value_of(await cancelling)["last_seen"]["status"] == "CANCELLED"
    assert [write.method for write in rig.wire.writes] == ["POST", "PUT", "DELETE"]


async def test_a_declined_order_sends_nothing(rig, assistant):
    rig.person.always = "decline"

    error = error_of(await assistant.raw("orders", mode="place", **RESTING_BUY))

    assert error.startswith("Trade approval failed [not_accepted]")
    assert not rig.wire.writes
