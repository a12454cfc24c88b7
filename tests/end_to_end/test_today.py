"""A day on the practice account with no assistant: every decision is a click on the Today page."""

from installers.tour_screen import wait_for
from tests.support.trader import limit, market


def test_a_day_from_the_today_page(user):
    def at_kite(method, *arguments, **more):
        return user.kite.call(lambda kite: getattr(kite, method)(*arguments, **more))

    def approve(headline):
        user.see(headline)
        user.click("Approve")
        user.see(f"Sent: {headline}")

    def live_orders():
        orders = at_kite("orders")
        return [it["tradingsymbol"] for it in orders if it["status"] in ("OPEN", "TRIGGER PENDING")]

    def open_positions():
        rows = user.kite.call(lambda kite: list(kite.account.positions))
        return {it.instrument_id: it.quantity for it in rows if it.quantity}

    # Today opens no positions, so the morning's entries are made in Kite's own app.
    at_kite("clear_holdings")
    at_kite("set_holding", "NSE:ITC", 100, 400)
    future = at_kite("contracts", "NIFTY", "FUT")[0]
    for order in (market("NSE:SBIN", 100), market(future, 65), limit(exchange="NSE")):
        at_kite("place_order", **order)
    user.set_up_account()

    user.open_menu()
    user.click("Open Kite Desktop")
    user.see("2 positions, 2 without a stop")
    user.screen.window("^Kite Desktop").focus()
    user.screen.press("ctrl+4")
    user.click("Daily loss limit")
    user.type_in("Daily loss limit", "5k")
    user.see("Saved.")
    user.screen.press("ctrl+1")
    user.see("left of ₹5,000 limit")

    user.click("Cancel buy 10 INFY")
    approve("Cancel")
    user.click("Add stops")
    approve("Put a stop on ITC")
    user.click("Add stop SBIN MIS")
    approve("Put a stop on SBIN")
    user.see("2 positions, 1 without a stop")
    assert live_orders() == ["SBIN"]

    at_kite("pin_price", future, at_kite("price", future) - 100)
    user.click("Refresh")
    assert "₹5,000.00 was reached" in user.notification("Daily loss limit reached")
    user.see("Nothing was closed: you have 2 open positions")
    user.click("Not now")
    user.click(f"Exit {future.removeprefix('NFO:')} NRML")
    approve("Exit all 65 NIFTY")
    assert open_positions() == {"NSE:SBIN": 100}
    user.see("1 position")
    user.click("Exit all")
    approve("Exit all 100 SBIN")

    wait_for(lambda: (open_positions(), live_orders()) == ({}, []), "the account to be flat")
    assert [it["condition"]["tradingsymbol"] for it in at_kite("gtts")] == ["ITC"]
    assert user.desktop.status()["exits_only"]["cause"] == "max_daily_loss"
    user.see("₹0.00 left")
