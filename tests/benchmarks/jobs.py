"""Whole jobs, beside the same job with only the specs' tools and the least that Kite allows."""

import time
from dataclasses import dataclass
from datetime import timedelta

from kite_desktop.base.clock import Clock
from tests.benchmarks import scenes
from tests.benchmarks.stage import LATENCY, RATE_WINDOW, open_stage
from tests.benchmarks.tables import ms, verdict
from tests.support.trader import STOP_GTT, market

COLUMNS = ("Job", "Kite Desktop", "With the specs' tools", "Kite's least", "Target", "Verdict")

_SAMPLE = 2  # of a run of like calls. The rest are counted as costing the same
_READING_TIME = 1.2  # of a plan's dialog: the arming second, and a little more


@dataclass(frozen=True)
class Cost:
    calls: int
    bytes: int
    dialogs: int
    seconds: float  # from the first call, or from the click if there was one dialog
    throttled: int

    def __str__(self):
        return f"{self.counts}, {ms(self.seconds)}" + f", {self.throttled} × 429" * bool(
            self.throttled
        )

    @property
    def counts(self):
        dialogs = f", {_count(self.dialogs, 'dialog')}" * bool(self.dialogs)
        return f"{_count(self.calls, 'call')}, {self.bytes / 1000:,.1f} KB{dialogs}"


class Bench:
    """A client and a tray whose dialogs answer themselves."""

    def __init__(self, stage, tray, client):
        self.stage, self.tray, self.client = stage, tray, client
        self._times_over = 1  # how many dialogs each one that was opened stands for

    def cost(self, job, reading_time=0):
        client = self.client
        self.tray.tell(f"approve-after {reading_time}")
        time.sleep(RATE_WINDOW)
        self._times_over = 1
        calls, size, began = client.calls, client.bytes, time.monotonic()
        job()
        ended = time.monotonic()
        clicks = self.tray.times("clicked", began)
        throttled = sum(it.status == 429 for it in self.stage.kite.arrivals(began))
        seconds = ended - (clicks[0] if len(clicks) == 1 else began)
        dialogs = round(len(clicks) * self._times_over)
        return Cost(client.calls - calls, client.bytes - size, dialogs, seconds, throttled)

    def rows(self, tool, mode):
        """Every page of a list."""
        rows = []
        while True:
            page = self.client.call(tool, mode=mode, **{"from": len(rows)}).value
            rows += page["data"]
            if not page["pagination"]["has_more"]:
                return rows

    def call_each(self, tool, mode, each):
        """Makes the first few of those calls, and counts them all."""
        texts = [self.client.call(tool, mode=mode, **it).text for it in each[:_SAMPLE]]
        self._times_over, unmade = len(each) / _SAMPLE, len(each) - _SAMPLE
        self.client.calls += unmade
        self.client.bytes += unmade * len("".join(texts).encode()) // _SAMPLE


def measure():
    with open_stage() as stage:
        stage.kite.act(scenes.fill_account, 1)
        with stage.watched_tray() as tray, stage.ours() as client:
            stage.kite.set_latency(LATENCY)
            bench = Bench(stage, tray, client)
            yield from questions(bench)
            yield from long_plans(bench)
            # Stops first: the others leave positions in the same shares, which would get stops too.
            yield from (job(bench) for job in (stops, exits, cancellations))
        yield from averages(stage)


def questions(bench):
    holdings, positions = ("portfolio", "holdings"), ("portfolio", "positions")
    orders, gtts = ("orders", "list"), ("gtt", "list")
    for job, mode, lists in (
        ("The value and P&L of 200 holdings", "holdings", [holdings]),
        ("What has no stop", "stop_coverage", [holdings, positions, orders, gtts]),
        ("The morning's brief", "brief", [holdings, positions, orders, gtts]),
    ):
        ours = bench.cost(lambda mode=mode: bench.client.call("insights", mode=mode))
        specs = bench.cost(lambda lists=lists: [bench.rows(*it) for it in lists])
        fewer = specs.bytes / ours.bytes
        judged = f"{verdict(fewer >= 5)}: {fewer:.1f}×"
        yield job, str(ours), str(specs), ms(LATENCY), "5× fewer bytes", judged


def long_plans(bench):
    held = bench.stage.kite.act(scenes.plain_holdings, 100)
    weights = [{"instrument": id, "weight": 1} for id in held]
    allowed = 3 * LATENCY + 1  # three round trips, and a quote's turn
    bench.tray.tell("decline")
    for job, arguments in (
        ("100 stops", {"mode": "protect", "stop_percent": 8, "instruments": held}),
        ("100 purchases", {"mode": "invest", "amount": 50_000_000, "weights": weights}),
    ):
        time.sleep(RATE_WINDOW)
        asked = bench.client.begin("plan", **arguments)
        seconds = bench.tray.when("approvable", asked) - asked
        assert "declined" in bench.client.refusal()
        target = f"{ms(allowed)}: three round trips and a quote's turn"
        judged = verdict(seconds <= allowed)
        yield f"{job}, to a dialog that is arming", ms(seconds), "", ms(2 * LATENCY), target, judged


def exits(bench):
    def one_by_one():
        held = [it for it in bench.rows("portfolio", "positions") if it["view"] == "net"]
        orders = [market(f"NSE:{it['tradingsymbol']}", -it["quantity"]) for it in held]
        bench.call_each("orders", "place", orders)

    plan = {"mode": "exit", "all": True}
    return _writes(bench, "Exit 30 positions", scenes.only_positions, 30, plan, one_by_one, 1.2)


def cancellations(bench):
    def one_by_one():
        live = [it for it in bench.rows("orders", "list") if it["status"] == "OPEN"]
        orders = [{"order_id": it["order_id"], "variety": it["variety"]} for it in live]
        bench.call_each("orders", "cancel", orders)

    plan = {"mode": "cancel", "all": True}
    return _writes(bench, "Cancel 50 orders", scenes.only_orders, 50, plan, one_by_one, 1.2)


def stops(bench):
    held = bench.stage.kite.act(scenes.plain_holdings, 50)

    def stop_for(row):
        trigger = round(row["last_price"] * 0.92)
        terms = {
            name: row[name] for name in ("exchange", "tradingsymbol", "last_price", "quantity")
        }
        return STOP_GTT | terms | {"trigger_value": trigger, "limit_price": round(trigger * 0.99)}

    def one_by_one():
        bench.rows("gtt", "list")
        rows = bench.rows("portfolio", "holdings")
        chosen = [it for it in rows if f"{it['exchange']}:{it['tradingsymbol']}" in held]
        bench.call_each("gtt", "place", list(map(stop_for, chosen)))

    plan = {"mode": "protect", "stop_percent": 8, "instruments": held}
    return _writes(bench, "Put stops on 50 holdings", scenes.no_gtts, 50, plan, one_by_one, 1.5)


def averages(stage):
    def screen():
        while (answer := bench.client.call("insights", mode="indicators").value)["pending"]:
            pass
        assert answer["measured"] == 200, answer["missing"]

    def one_by_one():
        today = Clock().today()
        span = {"from_date": str(today - timedelta(300)), "to_date": str(today - timedelta(1))}
        tokens = [it["instrument_token"] for it in bench.rows("portfolio", "holdings")]
        calls = [{"instrument_token": it, "interval": "day", **span} for it in tokens]
        bench.call_each("market", "historical", calls)

    with stage.watched_tray() as tray, stage.ours() as client:
        first = (bench := Bench(stage, tray, client)).cost(screen)
    with stage.watched_tray() as tray, stage.ours() as client:
        again = (bench := Bench(stage, tray, client)).cost(screen)
        specs = bench.cost(one_by_one).counts
    job, least, faster = (
        "200 holdings against their averages",
        _least(200, 3),
        first.seconds / again.seconds,
    )
    yield (
        f"{job}, the first time",
        str(first),
        specs,
        ms(least),
        "no 429",
        verdict(not first.throttled),
    )
    judged = f"{verdict(again.calls == 1 and faster >= 50)}: {faster:.0f}×"
    yield (
        "The same again, after a restart",
        str(again),
        specs,
        ms(LATENCY),
        "one call, 50× faster",
        judged,
    )


def _writes(bench, job, scene, count, plan, one_by_one, most):
    bench.stage.kite.act(scene, count)
    began = time.monotonic()
    replies = []
    ours = bench.cost(lambda: replies.append(bench.client.call("plan", **plan)), _READING_TIME)
    steps = replies[0].value["steps"]
    sent = [it for it in bench.stage.kite.arrivals(began) if it.is_write and it.status == 200]
    assert len(sent) == len(steps) == count, f"{job}: {len(sent)} of {len(steps)} were sent"
    bench.stage.kite.act(scene, count)
    specs, least = bench.cost(one_by_one), _least(count, 10)
    allowed = most * count / 10
    is_met = ours.seconds <= allowed and not ours.throttled and specs.dialogs >= 5 * ours.dialogs
    target = f"{ms(allowed)}: {most}× Kite's rate; no 429; 5× fewer dialogs"
    return job, str(ours), specs.counts, ms(least), target, verdict(is_met)


def _least(requests, each_second):
    """The first second's requests leave at once, and the last must be answered."""
    return (requests - 1) // each_second + LATENCY


def _count(number, noun):
    return f"{number} {noun}{'s' * (number != 1)}"
