"""Keeps the benchmark's stage in working order. It asserts no timings."""

from tests.benchmarks.live_dialog import approve
from tests.benchmarks.stage import open_stage
from tests.support.assistant import RESTING_BUY


def test_an_order_is_followed_from_the_call_to_the_wire():
    with open_stage(0, 5) as stage, stage.watched_tray() as tray, stage.ours() as client:
        asked = client.begin("orders", mode="place", **RESTING_BUY)
        painted = tray.when("painted", asked)
        clicked = approve(stage, tray)

        assert client.reply().value["order_id"]
        (sent,) = (it for it in stage.kite.arrivals(asked) if it.path == "/orders/regular")
        assert asked < painted < clicked < sent.at
