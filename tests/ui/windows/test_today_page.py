import pytest

from kite_desktop.finance.rupees import rupees
from kite_desktop.ui.windows.today.page import REFRESH_EVERY
from tests.support.insights import break_down, idle
from tests.support.logging_in import browse, redirect_from
from tests.support.trader import Trader, limit
from tests.support.views import populate
from tests.support.waiting import eventually
from tests.support.windows import fill, find, names, press, see, text_of

LISTS = ["/user/margins", "/portfolio/positions", "/portfolio/holdings", "/orders"]
LISTS += ["/gtt/triggers", "/alerts"]


@pytest.fixture
def trader(rig):
    trader = Trader(rig, None)
    trader.kite.pin_price("NSE:SBIN", 790)
    trader.kite.set_position("NSE:SBIN", "MIS", 100, 800)
    return trader


@pytest.fixture
async def window(trader, open_windows):
    window = open_windows(trader.rig).main
    await find(window, "Exit SBIN MIS")
    return window


async def approve(trader, headline):
    question = await trader.person.next_question()
    assert question.review.headline.startswith(headline)
    assert not question.approval.caller.is_self_reported
    question.approve()
    await question.approval.finished.wait()


async def test_it_comes_first_and_agrees_with_the_reports(make_rig, open_windows):
    rig = await make_rig(holdings=120, untidy=True)
    rig.kite.call(populate)
    await rig.set_policy(max_daily_loss=50_000)
    assistant = await rig.connect()
    brief = await assistant.call("insights", mode="brief")
    counts = (await assistant.call("insights", mode="stop_coverage"))["counts"]

    window = open_windows(rig).main

    for figure in (brief["funds"]["equity"]["available"], brief["holdings"]["value"]):
        await see(window, rupees(figure))
    await see(window, f"{rupees(brief['loss_limit']['left'])} left of ₹50,000 limit")
    await see(window, "4 positions, 4 without a stop")
    await see(window, f"{counts['uncovered'] + counts['partly_covered'] - 4} without a stop")
    await see(window, f"{len(brief['open_orders'])} orders")
    await see(window, "As of 10:30:")


async def test_a_stop_and_then_an_exit_that_takes_it_away(trader, window):
    await press(window, "Add stop SBIN MIS")
    await approve(trader, "Put a stop on SBIN")
    await see(window, "₹774.20")
    await eventually(lambda: "Add stop SBIN MIS" not in names(window))

    await trader.rig.account.policy_store.pause()
    await press(window, "Exit SBIN MIS")
    await approve(trader, "Exit all 100 SBIN")

    await eventually(lambda: "Exit all" not in names(window))
    assert (trader.position("NSE:SBIN"), trader.live_orders()) == (0, [])


async def test_exiting_a_position_leaves_the_same_companys_shares(trader, window):
    trader.kite.set_position("NSE:INFY", "MIS", 5, 1500)
    await press(window, "Refresh")
    await press(window, "Exit INFY MIS")
    await approve(trader, "Exit all 5 INFY")
    assert [(it["product"], it["quantity"]) for it in trader.rig.orders()] == [("MIS", 5)]


async def test_cancelling_one_order_and_then_all(trader, window):
    for quantity in (1, 2, 3):
        trader.kite.place_order(**limit(exchange="NSE", quantity=quantity))
    await press(window, "Refresh")
    await press(window, "Cancel buy 2 INFY")
    await approve(trader, "Cancel")
    assert [it["quantity"] for it in trader.live_orders()] == [1, 3]
    await press(window, "Cancel all")
    await approve(trader, "Cancel all 2")
    await eventually(lambda: "Cancel all" not in names(window))


async def test_add_stops_leaves_alone_what_has_one(trader, window):
    trader.kite.clear_holdings()
    for share in ("NSE:INFY", "NSE:TCS", "NSE:SBIN"):
        trader.kite.set_holding(share, 10, 100)
    trader.kite.add_gtt("NSE:INFY", [1000], quantity=10)
    await press(window, "Refresh")
    await see(window, "3 holdings, 2 without a stop")

    await fill(window, "Stop distance for holdings", "")
    await press(window, "Add stops")
    await see(window, "Give the stop's distance")
    await fill(window, "Stop distance for holdings", "10")
    await press(window, "Add stops")
    await approve(trader, "Put stops on 2 holdings")

    triggers = {it["condition"]["tradingsymbol"]: it["condition"] for it in trader.kite.gtts()}
    assert [triggers[it]["trigger_values"] for it in ("INFY", "SBIN")] == [[1000], [711]]
    assert trader.live_orders() == []


async def test_a_refusal_and_a_decline_are_said_in_place(trader, window):
    await press(window, "Exit all")
    (await trader.person.next_question()).decline()
    await see(window, "Nothing was sent.")
    trader.kite.reject_next_order("NSE:SBIN", "Circuit limit.")
    await press(window, "Exit all")
    await approve(trader, "Exit")
    await see(window, "Circuit limit")


async def test_holdings_are_paged_and_found(make_rig, open_windows):
    window = open_windows(await make_rig(holdings=35)).main
    for start in (11, 21, 31):
        await press(window, "Next holdings")
        await see(window, f"{start}–")
    await fill(window, "Find a holding", "infy")
    await find(window, "Exit INFY CNC")
    await eventually(lambda: sum(it.startswith("Exit ") for it in names(window)) == 1)


@pytest.mark.parametrize("is_closed", [False, True])
async def test_it_reads_only_while_it_is_visible(trader, window, is_closed):
    trader.kite.pin_price("NSE:SBIN", 810)
    trader.clock.advance(REFRESH_EVERY)
    await see(window, "+₹1,000.00")

    window.close() if is_closed else window.navigate_to("limits")
    trader.wire.forget()
    trader.clock.advance(10 * REFRESH_EVERY)
    await idle()
    await trader.rig.account.kite.profile()  # whatever was due has gone by now

    assert [it.path for it in trader.wire.requests] == ["/user/profile"]


async def test_a_failed_list_is_not_an_empty_one_and_old_figures_say_so(trader, window):
    break_down(trader.rig, "/portfolio/positions")
    break_down(trader.rig, "/gtt/triggers")
    await press(window, "Refresh")
    for text in ("Positions: ", "Kite did not list them.", "Unknown"):
        await see(window, text)
    assert "Exit all" in names(window)
    assert "without a stop" not in text_of(window)

    for path in LISTS:
        break_down(trader.rig, path)
    await press(window, "Refresh")
    await see(window, "These figures are old")
    trader.wire.heal()
    await press(window, "Refresh")
    await find(window, "Exit SBIN MIS")


async def test_logging_in_from_it_and_logging_out(fresh, personal, open_windows):
    window = open_windows(fresh, "today").main
    await press(window, "Log in")
    (url,) = await eventually(lambda: fresh.person.opened_urls)
    await browse(await redirect_from(url))
    await see(window, "Funds available")

    await personal.session.log_out()
    await see(window, "Log in to see")
    assert "₹" not in text_of(window)
