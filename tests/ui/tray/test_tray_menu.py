"""The icon and its menu, as real widgets over the real core."""

import asyncio
import itertools
import time

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QSystemTrayIcon

from kite_desktop.accounts.policy import hour_after
from kite_desktop.finance.rupees import rupees, signed_rupees
from kite_desktop.ui.tray.icon import State, drawing
from tests.support.assistant import RESTING_BUY, error_of, value_of
from tests.support.logging_in import add_profile, browse, log_in, redirect_from
from tests.support.waiting import eventually


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    if not hasattr(time, "tzset"):
        pytest.skip("the time zone can't be changed here")
    yield move_to
    monkeypatch.undo()
    time.tzset()


async def approve(front):
    dialog = await eventually(lambda: front.shell.approvals.dialog)
    await eventually(dialog.approve_button.isEnabled)
    dialog.approve_button.click()
    await eventually(lambda: front.shell.approvals.dialog is not dialog)
    return dialog.approval


async def place(front, assistant, **changes):
    call = assistant.begin("orders", mode="place", **RESTING_BUY | changes)
    await approve(front)
    return await call


def rest_an_order(rig, **changes):
    """As if it were placed in Kite's own app."""
    fields = {name: str(value) for name, value in (RESTING_BUY | changes).items()}
    return rig.account.kite.exchange("POST", "/orders/regular", form=fields | {"exchange": "NSE"})


@pytest.mark.parametrize("size", [16, 22, 24, 32, 64])
async def test_the_states_differ_without_colour(size):
    def opacities(state):
        image = drawing(state, size).toImage().convertToFormat(QImage.Format.Format_Alpha8)
        return bytes(image.constBits())

    for one, other in itertools.combinations(map(opacities, State), 2):
        differing = sum(abs(a - b) > 80 for a, b in zip(one, other, strict=True))
        assert differing > size * size / 16


async def test_figures_are_read_only_on_opening_and_no_row_moves_as_they_arrive(front, rig):
    await front.row("Funds: …")
    assert not rig.wire.sent("GET", "/user/margins")
    before = list(front.rows().values())

    front.open_menu()

    await front.row(f"Funds: {rupees((await rig.account.kite.margins())['equity']['net'])}")
    await front.row("Open orders: none")
    await eventually(lambda: "Day P&L: …" not in front.rows())
    assert list(front.rows().values()) == before


async def test_old_figures_never_show_when_it_opens_again(front):
    front.open_menu()
    await front.row("Funds: ₹")
    front.open_menu()
    assert "Funds: …" in front.rows()


async def test_the_days_profit_is_the_briefs_after_a_sale_from_holdings(front, rig, assistant):
    holding = next(it for it in await rig.account.kite.holdings() if it["quantity"] > 1)
    sale = {"transaction_type": "SELL", "order_type": "MARKET", "price": 0, "quantity": 1}
    await rest_an_order(rig, tradingsymbol=holding["tradingsymbol"], market_protection=-1, **sale)
    await eventually(lambda: rig.orders()[0]["status"] == "COMPLETE")
    brief = await assistant.call("insights", mode="brief")

    front.open_menu()

    await front.row(f"Day P&L: {signed_rupees(brief['day_pnl'])}")


async def test_a_missing_figure_is_not_zero_and_spares_the_others(front, rig):
    rig.wire.reply("GET", "/user/margins", body={"status": "success", "data": {"equity": {}}})
    rig.wire.refuse("GET", "/portfolio/positions", status=400, error_type="X", message="No")
    front.open_menu()
    for text in ("Funds: unavailable", "Day P&L: unavailable", "Open orders: none"):
        await front.row(text)


async def test_hidden_amounts_are_not_even_read(front, rig):
    rig.core.settings.show_amounts_in_menu = False
    front.open_menu()
    await front.row("Open orders: none")
    assert not [text for text in front.rows() if text.startswith(("Funds", "Day"))]
    assert not rig.wire.sent("GET", "/user/margins")


@pytest.mark.parametrize(
    ("name", "suffix"), [("Asia/Kolkata", ""), ("America/New_York", " (Tue 19:30 here)")]
)
async def test_the_login_ends_in_both_zones(front, zone, name, suffix):
    zone(name)
    front.open_menu()
    assert f"Logged in until 06:00 IST{suffix}" in front.rows()


async def test_cancelling_goes_through_the_dialog(front, rig):
    last_price = (await rig.account.kite.read("/quote/ltp", [("i", "NSE:M&M")]))["NSE:M&M"]
    await rest_an_order(rig, tradingsymbol="M&M", price=int(last_price["last_price"] * 0.97))
    front.open_menu()

    await front.choose("Open orders: 1", "Cancel buy 10 M&M at ₹")
    await eventually(lambda: front.shell.approvals.dialog)
    assert not rig.wire.sent("DELETE")
    approval = await approve(front)

    assert "tray menu" in approval.caller.name
    assert "0 of 10 filled" in await front.message("Order cancelled")
    assert [it["status"] for it in rig.orders()] == ["CANCELLED"]


async def test_a_refused_cancellation_is_reported(front, rig):
    await rest_an_order(rig)
    rig.wire.refuse("DELETE", status=400, error_type="OrderException", message="Being processed")
    front.open_menu()
    await front.choose("Open orders: 1", "Cancel")
    await approve(front)
    assert "Being processed" in await front.message("Refused by Kite")


async def test_an_order_that_ended_meanwhile_is_reported_without_a_dialog(front, rig):
    order_id = (await rest_an_order(rig))["order_id"]
    front.open_menu()
    await front.row("Open orders: 1")
    await rig.account.kite.exchange("DELETE", f"/orders/regular/{order_id}")
    await front.choose("Open orders: 1", "Cancel")
    assert "already CANCELLED" in await front.message("The order was not cancelled")


async def test_a_waiting_approval_shows_everywhere_and_takes_the_left_click(front, assistant):
    def left_click():
        front.tray.icon.activated.emit(QSystemTrayIcon.ActivationReason.Trigger)

    call = assistant.begin("orders", mode="place", **RESTING_BUY)
    await front.row("Review 1 approval")
    assert front.tray.state is State.WAITING
    assert "1 approval waiting" in front.tray.icon.toolTip()
    left_click()
    assert not front.shown

    front.shell.approvals.decline_all()
    await call
    await eventually(lambda: front.tray.state is State.LOGGED_IN)
    assert "Review 1 approval" not in front.rows()
    left_click()
    assert front.shown == [(None, None)]


async def test_pausing_takes_a_click_and_resuming_takes_the_window(front, rig, assistant):
    await front.choose("Pause trading")
    await eventually(lambda: front.tray.state is State.PAUSED)
    assert "[paused]" in await assistant.error("orders", mode="place", **RESTING_BUY)

    await front.choose("Resume trading…")
    assert front.shown == [("limits", "default")]
    assert rig.account.policy_store.policy.paused


async def test_a_hold_off_can_be_ended(front, rig, assistant):
    for _ in range(5):
        rig.core.trading.cooldown.count_decline("default", "Eager")
    await front.choose("End the hold on proposals")
    assert value_of(await place(front, assistant))["order_id"]


async def test_an_unknown_outcome_leads_to_activity(front, rig, assistant):
    rig.wire.drop("POST", "/orders")
    assert "unknown" in error_of(await place(front, assistant))
    await front.choose("Check 1 unknown outcome")
    assert front.shown == [("activity", None)]


async def test_the_catalogs_progress_and_failure(front, rig):
    stall = rig.wire.hang("GET", "/instruments")
    rig.clock.shift_wall_clock(24 * 3600)
    await front.row("Updating instruments")
    stall.release()
    await eventually(lambda: rig.account.catalog.progress is None)

    rig.wire.bad_gateway("GET", "/instruments", times=10)
    await rig.account.catalog.refresh()
    await front.choose("Instruments could not be updated")
    assert front.shown == [("doctor", "default")]


async def test_no_row_moves_under_the_pointer_while_it_is_open(front, rig):
    menu = front.tray.menu

    def tops():
        return {it: menu.actionGeometry(it).top() for it in menu.actions()}

    stall = rig.wire.hang("GET", "/instruments")
    refreshing = asyncio.ensure_future(rig.account.catalog.refresh())
    progress = await front.row("Updating instruments")
    menu.popup(QPoint())
    pause, before = await front.row("Pause trading"), tops()

    stall.release()
    await refreshing
    await rig.account.policy_store.pause()
    await eventually(lambda: front.tray.state is State.PAUSED)
    assert tops() == before
    assert not pause.isEnabled()

    menu.close()
    menu.popup(QPoint())
    assert progress not in menu.actions()
    assert "Resume trading…" in front.rows()


async def test_logging_in_and_out(make_front):
    front = await make_front(logged_in=False)
    await add_profile(front.rig)
    assert front.tray.state is State.LOGGED_OUT

    await front.choose("Log in")
    await browse(await redirect_from((await eventually(lambda: front.urls))[0]))
    await eventually(lambda: front.tray.state is State.LOGGED_IN)

    await front.choose("Log out")
    await eventually(lambda: front.tray.state is State.LOGGED_OUT)
    assert "personal: logged out" in front.tray.icon.toolTip()


async def test_several_profiles_each_get_a_submenu(make_front):
    front = await make_front(logged_in=False)
    personal, huf = await add_profile(front.rig), await add_profile(front.rig, "huf")
    await log_in(front.rig, personal)
    await front.row("Log in to huf")

    await front.choose("huf: logged out", "Copy login link")
    await front.message("Login link copied")
    await browse(await redirect_from(QGuiApplication.clipboard().text()))
    await front.row("huf: logged in")
    assert len(front.urls) == 1

    await front.choose("Pause all trading")
    await eventually(lambda: personal.policy_store.policy.paused and huf.policy_store.policy.paused)


async def test_a_practice_login_does_not_pass_for_the_real_one(make_front):
    front = await make_front(logged_in=False)
    await add_profile(front.rig)
    await (await front.rig.core.profiles.open("practice")).current_login()
    await front.row("practice: logged in")
    assert front.tray.state is State.LOGGED_OUT


async def test_the_icon_changes_when_the_computer_wakes_after_six(front, rig):
    rig.clock.shift_wall_clock(20 * 3600)
    await eventually(lambda: front.tray.state is State.LOGGED_OUT)


async def test_exits_only_shows_until_it_ends(front):
    account = front.rig.account
    await account.policy_store.change(exits_only_until=hour_after(account.clock.now()))
    await eventually(lambda: front.tray.state is State.EXITS_ONLY)
    assert "exits only" in front.tray.icon.toolTip()
    account.clock.advance(3600)
    await eventually(lambda: front.tray.state is State.LOGGED_IN)


async def test_a_profile_with_no_kite_app_is_offered_its_history_and_no_login(make_front):
    front = await make_front(logged_in=False)
    await front.rig.core.profiles.add_without_keys("mine")

    await front.choose("History")

    assert front.shown[-1] == ("history", "mine")
    assert "Log in" not in front.rows()


async def test_exit_all_asks_in_the_dialog_even_while_paused(front, rig):
    await front.choose("Exit all positions")
    assert await front.message("Nothing was exited") == "There is nothing to exit."

    rig.kite.call(lambda kite: kite.set_position("NSE:SBIN", "MIS", 100, 800))
    await rig.account.policy_store.pause()
    await front.choose("Exit all positions")

    dialog = await eventually(lambda: front.shell.approvals.dialog)
    assert dialog.approval.review().headline.startswith("Exit all 100 SBIN")
    assert not rig.wire.writes
