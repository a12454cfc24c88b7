"""With no static IP, the person finishes an approved order on Kite's own page."""

import asyncio
import json
import re

import pytest

from kite_desktop.accounts.callback_server import bind
from kite_desktop.broker.route import Route
from tests.support.assistant import error_of, value_of
from tests.support.kite_pages import finish_on_kite, hidden_fields, press_button
from tests.support.trader import STOP_GTT, code_of, limit, market
from tests.support.waiting import eventually


@pytest.fixture
async def unlisted(make_trader):
    """Kite doesn't know this address, and the app doesn't know that."""
    return await make_trader(static_ip=False)


@pytest.fixture
async def trader(unlisted):
    await unlisted.rig.account.set_route(Route(static_ip=False))
    return unlisted


async def test_a_refusal_for_the_address_names_it_and_the_ways_out_and_keeps_the_login(unlisted):
    error = await unlisted.do_in_vain("orders place", **limit())

    assert re.search(r"IP \([\d.]+\) is not allowed", error)
    for way_out in ("whitelist", "proxy", "no static IP"):
        assert way_out in error
    assert [offer.title for offer in unlisted.person.offers] == ["Finish it on Kite's own page?"]
    assert not unlisted.person.opened_urls
    assert (await unlisted.call("session status"))["authenticated"]


@pytest.mark.parametrize(
    ("what", "arguments", "count"),
    [("orders place", limit(), 1), ("orders basket", {"legs": [limit(), limit(quantity=1)]}, 2)],
)
async def test_taking_the_offer_hands_it_over(unlisted, browser, what, arguments, count):
    unlisted.person.accepts_offers = True

    result = await unlisted.do(what, **arguments)
    await finish_on_kite(unlisted, browser)

    assert result["status"] == "handed_over"
    assert len(unlisted.kite.orders()) == len(unlisted.wire.writes) == count


async def test_no_offer_is_made_for_an_order_that_the_page_would_change(unlisted):
    await unlisted.do_in_vain("orders place", **limit(validity="IOC"))

    assert not unlisted.person.offers


async def test_an_order_goes_through_kites_page_and_is_then_found(trader, browser):
    login = trader.rig.account.session.login
    asked = await trader.ask("orders place", **limit(tradingsymbol="M&M", price=3400.5))
    assert "approving opens Kite's own page" in asked.text
    result = await asked.approve()
    assert (result["status"], result["submitted"]) == ("handed_over", False)
    assert trader.rig.account.policy_store.used_today == 34_005

    ours = await browser.get(*trader.person.opened_urls)
    (order,) = json.loads(hidden_fields(ours)["data"])
    locked = limit(tradingsymbol="M&M", price=3400.5, tag=result["tag"], readonly=True)
    assert order.items() >= locked.items()
    assert login.user_id in ours.text
    assert value_of(await trader.status(asked.id))["status"] == "handed_over"

    back = await press_button(browser, await press_button(browser, ours))

    assert (back.status_code, back.url.path) == (200, "/callback")
    assert back.url.params["action"] == "login"
    assert "Back from Kite" in back.text
    assert "Nothing has changed" not in back.text
    assert trader.rig.account.session.login is login
    await trader.in_time(lambda: trader.person.notices)
    assert [notice.title for notice in trader.person.notices] == ["Found at Kite"]
    assert (
        value_of(await trader.status(asked.id))["order_id"] == trader.kite.orders()[0]["order_id"]
    )
    assert trader.wire.writes == trader.wire.sent("POST", "/session") == []


async def test_the_page_opens_once_and_only_for_a_while(trader, browser):
    await trader.do("orders place", **limit())
    await trader.do("orders place", **limit(quantity=1))
    used, stale = trader.person.opened_urls

    assert hidden_fields(await browser.get(used))
    assert not hidden_fields(await browser.get(used))
    trader.clock.advance(121)
    assert not hidden_fields(await browser.get(stale))


async def test_an_order_that_lost_its_tag_is_told_apart_from_the_persons_others(trader):
    order = limit(exchange="NSE")
    trader.kite.place_order(**order)
    approval_id = (await trader.do("orders place", **order))["approval_id"]
    for other in ({"price": 1440}, {"quantity": 9}, {"tag": "other"}):
        trader.kite.place_order(**order | other)
    assert value_of(await trader.status(approval_id))["status"] == "handed_over"

    order_id = trader.kite.place_order(**order)

    assert value_of(await trader.status(approval_id))["order_id"] == order_id


async def test_an_order_that_is_never_finished_stays_listed_until_it_is_dismissed(trader):
    approval_id = (await trader.do("orders place", **limit()))["approval_id"]
    follower = trader.rig.core.trading.follower

    assert (await trader.call("orders preview", **limit()))["needs_typed_confirmation"]
    await follower.dismiss(*follower.journal.unsettled())

    assert error_of(await trader.status(approval_id)).startswith("Order outcome unknown")


async def test_modifying_and_cancelling_open_kites_order_book(trader):
    order_id = trader.kite.place_order(**limit(exchange="NSE"))

    modifying = await trader.do("orders modify", order_id=order_id, price=1460)
    cancelling = await trader.do("orders cancel", order_id=order_id)
    assert modifying["status"] == cancelling["status"] == "handed_over"
    assert trader.person.opened_urls == [trader.rig.account.venue.order_book_url] * 2

    trader.rig.kite.call(lambda kite: kite.desk.modify("regular", order_id, {"price": "1460"}))
    trader.rig.kite.call(lambda kite: kite.desk.cancel("regular", order_id))
    for result in (modifying, cancelling):
        assert value_of(await trader.status(result["approval_id"]))["order_id"] == order_id
    assert not trader.wire.writes


async def test_what_the_page_cannot_carry_is_refused_before_anyone_is_asked(trader):
    for what, arguments, lost in [
        ("orders place", limit(validity="IOC"), "validity IOC"),
        ("orders place", limit(disclosed_quantity=2), "disclosed_quantity 2"),
        ("orders place", market("NSE:INFY", 1, market_protection=3), "market_protection 3"),
        ("orders place", limit(variety="co", product="MIS", trigger_price=1400), "variety co"),
    ]:
        assert f"can't carry {lost}" in await trader.refusal(what, **arguments)


async def test_a_gtt_still_goes_by_the_api(trader):
    assert (await trader.do("gtt place", **STOP_GTT))["trigger_id"]
    assert not trader.person.opened_urls


async def test_with_no_port_or_no_screen_nothing_is_handed_over(trader):
    with bind(trader.rig.core.settings.callback_port):
        error = await trader.do_in_vain("orders place", **limit())
    assert "Another program is using port" in error

    trader.person.has_display = False
    assert code_of(await trader.do_in_vain("orders place", **limit())) == "no_display"
    assert trader.rig.account.policy_store.used_today == 0
    assert not trader.rig.core.trading.journal.unsettled()


async def test_an_order_is_found_if_the_page_shortened_its_tag(trader):
    result = await trader.do("orders place", **limit())

    order_id = trader.kite.place_order(**limit(exchange="NSE", tag=result["tag"][:8]))

    assert value_of(await trader.status(result["approval_id"]))["order_id"] == order_id


async def test_while_the_offer_is_open_the_assistant_is_told_of_it_and_of_the_refusal(unlisted):
    answer = asyncio.Event()
    unlisted.person.offer = lambda offer: unlisted.person.offers.append(offer) or answer.wait()
    asked = await unlisted.ask("orders place", **limit())
    asked.question.approve()
    await eventually(lambda: unlisted.person.offers)

    await unlisted.in_time(asked.call.done)
    result = value_of(await asked.call)
    assert (result["status"], result["submitted"]) == ("in_progress", False)
    assert re.search(r"Kite refused it: .*IP \([\d.]+\) is not allowed", result["note"])
    assert "offering the user Kite's own page" in result["note"]

    answer.set()
    assert value_of(await unlisted.status(asked.id))["status"] == "handed_over"
