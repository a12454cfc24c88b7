"""A day with a real profile: the command line, the tray menu, limits, and Kite's own pages."""

import csv
import subprocess

from installers.tour_screen import TIMEOUT, wait_for

RESTING_BUY = ("NSE:INFY", "-s", "BUY", "-q", "10", "-t", "LIMIT", "-p", "1450")


def propose(user, *order):
    """Starts `kite orders place`. Call what it returns for the exit code and all it printed."""
    command = (user.desktop.programs / "kite", "orders", "place", *order)
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = user.desktop.start(*command, **output)

    def result():
        printed = process.communicate(timeout=TIMEOUT)[0]
        return process.returncode, printed

    return result


def statuses(user):
    return [row["status"] for row in user.kite.call(lambda kite: kite.orders())]


def test_the_menu_limits_and_activity(user):
    user.set_up_account()

    code, printed = propose(user, *RESTING_BUY, "--dry-run")()
    assert (code, statuses(user)) == (0, [])
    assert "Buy 10 INFY" in printed

    placing = propose(user, *RESTING_BUY)
    user.see("Buy 10 INFY")
    user.click("Approve")
    code, printed = placing()
    assert (code, statuses(user)) == (0, ["OPEN"])
    assert "Kite accepted order" in printed
    assert "orders history" not in printed

    user.open_menu()
    user.see("Funds: ₹")
    user.click("Open orders: 1")
    user.see("Cancel buy 10 INFY")
    user.click("Cancel buy 10 INFY at ₹1,450.00…")
    user.see("Cancel order: buy 10 INFY")
    user.click("Approve")
    assert "0 of 10 filled" in user.notification("Order cancelled")

    user.open_menu()
    user.click("Pause trading")
    user.open_menu()
    user.see("Resume trading…")
    code, printed = propose(user, *RESTING_BUY)()
    assert code == 1
    assert "Trading is paused" in printed
    assert "the user" not in printed

    user.click("Resume trading…")
    user.see("Only you can loosen these")
    user.click("Pause trading")
    user.click("Cap on one order")
    user.screen.xdotool("type", "50k")
    user.click("Type to confirm above")
    user.type_in("Type to confirm above", "10,000")
    user.see("Saved.")
    code, printed = propose(user, "TCS", "-s", "BUY", "-q", "100", "-t", "MARKET")()
    assert code == 1
    assert "above the cap of ₹50,000" in printed

    placing = propose(user, "TCS", "-s", "BUY", "-q", "5", "-t", "MARKET")
    user.see("To approve, type the quantity")
    user.screen.press("ctrl+r")
    user.type_in("Type the quantity to approve", "5")
    user.click("Approve")
    assert placing()[0] == 0
    assert "Buy 5 TCS: 5 of 5 filled" in user.notification("Order filled")

    user.screen.window("^Kite Desktop").focus()
    user.screen.press("ctrl+5")
    user.see("Everything that an assistant proposed")
    user.click("Export as CSV")
    file = user.desktop.user_home / "activity.csv"
    user.type_in("File name:", str(file))
    user.see("Exported 5 proposals")
    with file.open(encoding="utf-8-sig") as rows:
        seen = [row["Status"] for row in csv.DictReader(rows)]
    assert seen == ["Filled", "Blocked", "Blocked", "Cancelled", "Cancelled"]


def test_steps_that_end_on_kites_own_pages(user):
    user.set_up_account()

    user.kite.call(lambda kite: kite.set_options(static_ip=False))
    placing = propose(user, "TCS", "-s", "BUY", "-q", "5", "-t", "MARKET")
    user.click("Approve")
    user.see("Finish it on Kite's own page?")
    user.click("Open Kite's page")
    code, printed = placing()
    assert (code, statuses(user)) == (0, [])
    assert "Not placed yet" in printed
    assert "approval_status" not in printed
    user.press_button_in_browser("^Finish on Kite")
    user.press_button_in_browser("^Review and place")
    user.close_window("^Back from Kite")
    assert "Buy 5 TCS: 5 of 5 filled" in user.notification("Order filled")
    assert "203.0.113.7" in user.desktop.kite("doctor").stdout

    user.kite.call(lambda kite: kite.set_options(static_ip=True, demat_consent="consent"))
    sale = ("INFY", "-s", "SELL", "-q", "1", "-t", "MARKET")
    selling = propose(user, *sale)
    user.click("Approve")
    assert selling()[0] == 1
    user.see("Authorise the sale at your depository?")
    user.click("Open Kite's page")
    user.press_button_in_browser("^Authorise the sale of")
    user.close_window("^Authorised for today")
    selling = propose(user, *sale)
    user.see("First authorise the sale")  # the warning of a repeat
    user.click("Type the quantity to approve")
    user.type_in("Type the quantity to approve", "1")
    user.click("Approve")
    assert selling()[0] == 0
    wait_for(lambda: statuses(user) == ["COMPLETE", "COMPLETE"], "the sale to fill")
