"""What it costs to keep a dialog live, and to check the account again after the click."""

import time
from statistics import median

from tests.benchmarks.stage import RATE_WINDOW
from tests.benchmarks.tables import ms, verdict
from tests.support.trader import market

_SHARE = "NSE:TCS"
_ALLOWED_BEYOND_A_ROUND_TRIP = 0.010
_TURN = 1.08  # of the limit on quotes: a second, and the limiter's margin


def click_to_wire(stage, tray, client, rounds=7):
    """Each click comes at another point between two of the dialog's refreshes."""
    waits, round_trips = [], []
    for number in range(rounds):
        round_trips.append(stage.fetch("/user/profile"))
        _propose_exit(stage, tray, client, 1 + number)
        time.sleep(4 + 2 * number / rounds)
        clicked = approve(stage, tray)
        assert client.reply().value["order_id"]
        (sent,) = (it for it in stage.kite.arrivals(clicked) if it.path == "/orders/regular")
        waits.append(sent.at - clicked)
        time.sleep(RATE_WINDOW)
    wait, trip = median(waits), median(round_trips)
    return (
        "An exit's click to the wire, from a live dialog",
        f"{ms(wait)}; slowest {ms(max(waits))}",
        ms(trip),
        f"{wait / trip:.2f}×",
        "one Kite round trip plus 10 ms",
        verdict(wait <= trip + _ALLOWED_BEYOND_A_ROUND_TRIP),
    )


def quotes_beside_a_dialog(stage, tray, client, rounds=7):
    def times(other):
        for _ in range(rounds):
            time.sleep(RATE_WINDOW + 0.13)  # so that it never waits on its own last call
            yield other.call("market", mode="ltp", instruments=["NSE:INFY"]).seconds

    with stage.ours() as other:
        alone = median(times(other))
        _propose_exit(stage, tray, client, 100)
        slowest = max(times(other))
    approve(stage, tray)
    client.reply()
    return (
        "A client's slowest quote while a dialog is open",
        ms(slowest),
        ms(alone),
        f"{(slowest - alone) / _TURN:.2f} turns later",
        "one turn of the rate limit",
        verdict(slowest - alone <= _TURN),
    )


def approve(stage, tray):
    """Clicks Approve once it is armed, and returns when the tray got the click."""
    began = time.monotonic()
    button = stage.desktop.screen.window("^Approve").main_button()
    stage.desktop.screen.xdotool("mousemove", *button, "mousedown", 1, "sleep", 0.1, "mouseup", 1,
                                 "sleep", 0.1)  # fmt: skip
    return tray.when("clicked", began)


def hold(kite, quantity):
    kite.place_order(**market(_SHARE, quantity))


def _propose_exit(stage, tray, client, quantity):
    stage.kite.act(hold, quantity)
    asked = client.begin("orders", mode="place", **market(_SHARE, -quantity))
    tray.when("painted", asked)
