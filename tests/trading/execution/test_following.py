"""After sending: lost replies are chased, and live orders are watched to their end."""

from unittest.mock import AsyncMock

import httpx
import pytest

from kite_desktop.trading.execution import executor
from tests.support.assistant import error_of, value_of
from tests.support.trader import STOP_GTT, Trader, limit, market, order_alert
from tests.support.waiting import eventually

UNKNOWN = "Order outcome unknown:"
WRITES = [
    *("orders place", "orders modify", "orders cancel"),
    *("gtt place", "gtt modify", "gtt delete"),
    *("alerts create", "alerts modify", "alerts delete"),
]


@pytest.fixture(autouse=True)
def chase_without_waiting(monkeypatch):
    monkeypatch.setattr(executor, "_CHASE_DELAYS", (0,))


def unsettled(trader):
    return trader.rig.core.trading.journal.unsettled()


def titles(trader):
    return [notice.title for notice in trader.person.notices]


def blind(trader):
    """Kite refuses every read."""
    trader.wire.refuse("GET", status=400, error_type="InputException", message="No", times=None)


async def restarted(trader):
    await trader.rig.restart()
    return Trader(trader.rig, await trader.rig.connect())


async def ask_for(trader, what):
    """One of each write, on an account that has a twin of whatever it would create."""
    alert = order_alert(limit())
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    trigger_id = trader.kite.add_gtt("NSE:INFY", [1400], quantity=10, price=1395)
    uuids = [(await trader.do("alerts create", **alert))["alert"]["uuid"]]
    trader.wire.forget()
    arguments = {
        "orders place": limit(),
        "orders modify": {"order_id": order_id, "price": 1460},
        "orders cancel": {"order_id": order_id},
        "gtt place": STOP_GTT,
        "gtt modify": {"trigger_id": trigger_id, "quantity": 5},
        "gtt delete": {"trigger_id": trigger_id},
        "alerts create": alert,
        "alerts modify": {"uuids": uuids, "basket": order_alert(market("NSE:TCS", 1))["basket"]},
        "alerts delete": {"uuids": uuids},
    }
    asked = await trader.ask(what, **arguments[what])
    return asked, asked.approval.entry.attempts[0].write


@pytest.mark.parametrize("what", WRITES)
async def test_a_write_whose_reply_was_lost_is_found_and_not_sent_again(trader, what):
    asked, write = await ask_for(trader, what)
    trader.wire.drop(write.method, write.path, after=True)

    result = await asked.approve()

    assert result.keys() & {"order_id", "trigger_id", "alert", "deleted_uuids"}
    assert (len(trader.wire.writes), unsettled(trader)) == (1, [])


@pytest.mark.parametrize("what", WRITES)
async def test_a_write_that_never_arrived_stays_unknown_beside_its_twin(trader, what):
    asked, write = await ask_for(trader, what)
    trader.wire.bad_gateway(write.method, write.path)

    error = await asked.approve_in_vain()

    assert error.startswith(UNKNOWN)
    assert "Do not send it again" in error
    assert error_of(await trader.status(asked.id)) == error
    assert (len(trader.wire.writes), unsettled(trader)) == (1, [asked.approval.entry])


@pytest.mark.parametrize("what", WRITES)
async def test_a_lost_reply_is_settled_after_a_restart(trader, what):
    asked, write = await ask_for(trader, what)
    held = trader.wire.hang(write.method, write.path, after=True)
    asked.question.approve()
    await eventually(lambda: held.hits and held.hits[0].acted)
    blind(trader)
    trader.clock.advance(8)
    assert (await asked.error()).startswith(UNKNOWN)

    await trader.rig.stop()
    trader.wire.heal()
    trader = await restarted(trader)

    await trader.in_time(lambda: "Found at Kite" in titles(trader))
    assert value_of(await trader.status(asked.id))["approval_id"] == asked.id
    assert len(trader.wire.writes) == 1


async def test_a_market_order_is_found_by_its_tag_though_it_reads_back_as_a_limit(trader):
    trader.wire.drop("POST", "/orders", after=True)

    placed = await trader.do("orders place", **market("NSE:INFY", 1))

    (row,) = trader.kite.orders()
    assert (row["order_type"], row["order_id"]) == ("LIMIT", placed["order_id"])


async def test_slices_are_found_with_their_first_order(trader):
    trader.wire.drop("POST", "/orders", after=True)

    order = market(trader.option("CE", 27500), 3900, autoslice=True)
    placed = await trader.do("orders place", **order)

    assert [part["order_id"] for part in (placed, *placed["children"])] == [
        row["order_id"] for row in trader.kite.orders()
    ]


async def test_an_odd_row_in_the_order_book_does_not_hide_ours(trader):
    trader.wire.drop("POST", "/orders")
    asked = await trader.ask("orders place", **limit())
    await asked.approve_in_vain()
    ours = limit(exchange="NSE", order_id="7", tag=asked.approval.proposal.actions[0].order.tag)

    for rows in ([None], [{}, {"tags": None, "status": None}, ours]):
        trader.wire.heal()
        trader.wire.reply("GET", "/orders", body={"status": "success", "data": rows}, times=None)
        result = await trader.status(asked.id)

    assert value_of(result)["order_id"] == "7"


async def test_a_list_that_kite_refuses_does_not_stop_the_following_of_the_rest(trader):
    trader.wire.drop("POST", "/gtt")
    await trader.do_in_vain("gtt place", **STOP_GTT)
    trader.wire.refuse("GET", "/gtt", status=400, error_type="X", message="No", times=None)

    await trader.do("orders place", **market("NSE:INFY", 1))

    await trader.in_time(lambda: "Order filled" in titles(trader))


async def test_a_callers_tag_never_claims_an_earlier_order_or_one_of_several(trader):
    twin = limit(exchange="NSE", tag="mine")
    trader.kite.place_order(**twin)
    trader.wire.drop("POST", "/orders")
    asked = await trader.ask("orders place", **twin)
    assert "(tag mine)" in await asked.approve_in_vain()

    trader.rig.kite.call(lambda kite: [kite.place_order(**twin) for _ in range(2)])

    assert error_of(await trader.status(asked.id)).startswith(UNKNOWN)


async def test_an_unknown_order_never_claims_its_repeat_even_after_a_restart(trader):
    trader.wire.drop("POST", "/orders")
    first = await trader.ask("orders place", **limit(tag="mine"))
    await first.approve_in_vain()
    repeat = await trader.ask("orders place", **limit(tag="mine"))
    await repeat.approve()

    trader = await restarted(trader)

    assert error_of(await trader.status(first.id)).startswith(UNKNOWN)


async def test_an_unknown_order_is_warned_of_until_it_is_dismissed(trader):
    trader.wire.drop("POST", "/orders")
    lost = await trader.ask("orders place", **limit())
    await lost.approve_in_vain()
    trader.clock.advance(3600)

    repeat = await trader.call("orders preview", **limit())
    other = await trader.call("orders preview", **limit(quantity=1))
    assert repeat["needs_typed_confirmation"]
    assert "outcome unknown" in repeat["warnings"][0]
    assert other["warnings"] == ["Still unknown, and may have gone through: Buy 10 INFY."]

    await trader.rig.core.trading.follower.dismiss(*unsettled(trader))
    trader = await restarted(trader)

    assert (await trader.call("orders preview", **limit()))["warnings"] == []
    assert "no longer looks for it" in error_of(await trader.status(lost.id))


async def test_a_lost_cancellation_of_an_order_that_then_fills_was_too_late(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))
    trader.wire.drop("DELETE", "/orders")
    asked = await trader.ask("orders cancel", order_id=order_id)
    await asked.approve_in_vain()

    trader.kite.fill_order(order_id)

    assert "was not cancelled: it is COMPLETE" in error_of(await trader.status(asked.id))
    assert titles(trader)[-1] == "Too late to cancel"  # "Outcome unknown" may have come first


async def test_an_order_is_watched_to_its_end_with_one_notice_and_then_kite_is_left_alone(trader):
    order_id = (await trader.do("orders place", **limit()))["order_id"]
    await trader.do("orders modify", order_id=order_id, price=1460)
    trader = await restarted(trader)

    trader.kite.fill_order(order_id)
    await trader.in_time(lambda: not trader.rig.core.trading.journal.open_entries)
    await trader.in_time(lambda: trader.wire.sent("GET", "/trades"))  # for the record

    trader.wire.forget()
    for _ in range(10):
        trader.clock.advance(60)
        await trader.call("session status")
    (notice,) = trader.person.notices
    assert (notice.title, notice.body) == (
        "Order filled",
        "Buy 10 INFY: 10 of 10 filled at ₹1,460.00",
    )
    assert {request.path for request in trader.wire.requests} <= {"/trades"}  # it may be retried


async def test_a_rejection_after_acceptance_is_notified_with_its_reason(trader):
    trader.kite.reject_next_order("NSE:INFY", "Blocked by the exchange.")

    placed = await trader.do("orders place", **limit())
    status = value_of(await trader.status(placed["approval_id"]))

    assert status["last_seen"]["status"] == "REJECTED"
    (notice,) = await eventually(lambda: trader.person.notices)
    assert (notice.title, "Blocked by the exchange" in notice.body) == ("Order rejected", True)


async def test_an_iceberg_has_filled_only_with_its_last_leg(trader):
    iceberg = limit(variety="iceberg", quantity=100, iceberg_legs=2, iceberg_quantity=50)
    placed = await trader.do("orders place", **iceberg)

    for expected in ([], ["Order filled"]):
        trader.kite.fill_order(trader.kite.orders()[-1]["order_id"])
        await trader.status(placed["approval_id"])
        assert titles(trader) == expected

    assert trader.person.notices[0].body == "Buy 100 INFY: 100 of 100 filled at ₹1,450.00"


async def test_an_order_that_left_the_book_overnight_is_not_called_filled(trader):
    placed = await trader.do("orders place", **limit())

    trader.clock.advance(14 * 3600)
    await trader.in_time(lambda: not trader.rig.core.trading.journal.open_entries)

    assert (await trader.rig.core.trading.journal.get(placed["approval_id"])).status == "accepted"
    assert titles(trader) == []


async def test_a_sale_that_needs_the_depository_offers_its_page_and_is_not_resent(make_trader):
    trader = await make_trader(demat_consent="consent")
    trader.person.accepts_offers = True
    sale = market("NSE:INFY", -10, "CNC")

    error = await trader.do_in_vain("orders place", **sale)

    assert "authorise the sale at the depository" in error
    (url,) = await eventually(lambda: trader.person.opened_urls)
    async with httpx.AsyncClient(trust_env=False) as browser:
        assert (await browser.post(url)).is_success
    assert (len(trader.wire.writes), trader.kite.orders()) == (1, [])
    assert await trader.do("orders place", **sale)


async def test_the_depositorys_page_is_named_if_no_browser_opens(make_trader, monkeypatch):
    trader = await make_trader(demat_consent="consent")
    trader.person.accepts_offers = True
    monkeypatch.setattr(trader.person, "open_url", AsyncMock(return_value=False))

    await trader.do_in_vain("orders place", **market("NSE:INFY", -10, "CNC"))

    assert "/authorise/holdings/" in await trader.notice("No browser could be opened")


async def test_one_order_that_two_lost_attempts_contest_settles_neither(trader):
    trader.wire.drop("POST", "/orders")
    never_arrived = await trader.ask("orders place", **limit(tag="mine"))
    await never_arrived.approve_in_vain()
    trader.wire.drop("POST", "/orders", after=True)

    assert (await trader.do_in_vain("orders place", **limit(tag="mine"))).startswith(UNKNOWN)
    assert (len(trader.kite.orders()), len(unsettled(trader))) == (1, 2)


@pytest.mark.parametrize(
    "error",
    [
        {"code": 504, "error_type": "GeneralException", "message": "No reply"},
        {"code": 400, "error_type": "NetworkException", "message": "No reply"},
    ],
)
async def test_a_slice_in_doubt_is_listed_and_chased_until_it_is_found(trader, error):
    order = market(trader.option("CE", 27500), 1820, autoslice=True)
    first = trader.kite.place_order(**order)
    reply = {"order_id": first, "children": [{"error": error}]}
    trader.wire.reply("POST", "/orders", body={"data": reply})
    trader.wire.reply("GET", "/orders", body={"data": trader.kite.orders()[:1]}, times=None)

    placed = await trader.do("orders place", **order)

    assert "may or may not have been placed" in placed["note"]
    assert [entry.status for entry in unsettled(trader)] == ["unknown"]

    trader = await restarted(trader)
    trader.wire.heal()
    found = value_of(await trader.status(placed["approval_id"]))

    assert found["children"] == [{"order_id": trader.kite.orders()[1]["order_id"]}]
    assert (unsettled(trader), len(trader.wire.writes)) == ([], 1)


async def test_a_timeout_that_comes_as_a_4xx_is_chased_rather_than_called_a_refusal(trader):
    message = "Order request timed out. Please check the order book and confirm before placing."
    trader.wire.refuse(
        "POST", "/orders", status=400, error_type="InputException", message=message, after=True
    )

    placed = await trader.do("orders place", **limit())

    assert placed["order_id"] == trader.kite.orders()[0]["order_id"]
