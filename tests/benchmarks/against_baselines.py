"""Work that no peer does, against the least that it could cost. Rows of the second table."""

import contextlib
import time
from statistics import median, quantiles

from tests.benchmarks.live_dialog import approve, click_to_wire, quotes_beside_a_dialog
from tests.benchmarks.queries import draw_queries
from tests.benchmarks.stage import LATENCY, mebibytes, open_stage
from tests.benchmarks.tables import mib, ms, verdict
from tests.support.assistant import RESTING_BUY

COLUMNS = ("Work", "Kite Desktop", "Baseline", "Ratio", "Target", "Verdict")

_IDLE_FOR = 30


def measure():
    with open_stage() as stage:
        with stage.tray() as tray, stage.ours() as client:
            yield prices(stage)
            resting = idle(stage, tray, client)
        with stage.watched_tray() as tray, stage.ours() as client:
            refreshing = list(refresh(stage, tray, client))
            yield from orders(stage, tray, client)
        yield from refreshing
        yield resting


def prices(stage):
    ids = stage.kite.act(share_ids, 60)
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(stage.ours()) for _ in range(3)] * 20
        began = time.monotonic()
        for client, id in zip(clients, ids, strict=True):
            client.begin("market", mode="ltp", instruments=[id])
        replies = [client.reply() for client in clients]
        seconds = time.monotonic() - began
    quotes = {id: quote for reply in replies for id, quote in reply.value["data"].items()}
    live = sum(bool(quotes.get(id, {}).get("last_price")) for id in ids)
    statuses = [it.status for it in stage.kite.arrivals(began) if it.path.startswith("/quote")]
    return (
        "3 clients × 20 price calls at once",
        f"{live} live in {ms(seconds)}; requests: {len(statuses)}; 429s: {statuses.count(429)}",
        "60 s, at one call a second",
        f"{60 / seconds:.0f}× faster",
        "all live in two requests, no 429",
        verdict(live == 60 and len(statuses) <= 2 and 429 not in statuses),
    )


def orders(stage, tray, client):
    painting, round_trips = [], []
    stage.kite.set_latency(LATENCY)
    for quantity in range(1, 10):
        round_trips.append(stage.fetch("/user/profile"))
        asked = client.begin("orders", mode="place", **RESTING_BUY | {"quantity": quantity})
        painting.append(tray.when("painted", asked) - asked)
        approve(stage, tray)
        assert client.reply().value["order_id"]
        time.sleep(1)  # an order mostly finds the machine at rest
    live = [work(stage, tray, client) for work in (click_to_wire, quotes_beside_a_dialog)]
    stage.kite.set_latency(0)
    work, trip = "Order call to dialog painted, 50 ms of Kite latency", median(round_trips)
    yield _within(work, median(painting), trip, 1, "less than one Kite round trip", ms)
    yield _within("The same for a tray's first dialog", painting[0], trip, 1, "the same", ms)
    yield from live


def refresh(stage, tray, client):
    queries = [query for _, query in stage.kite.act(draw_queries, 64)]

    def watch(is_over):
        times, peak = [], 0
        while not is_over(times):
            query = queries[len(times) % len(queries)]
            times.append(client.call("market", mode="search", query=query).seconds)
            if len(times) % 4 == 1:
                peak = max(peak, mebibytes(tray.process, *tray.process.children()))
        return quantiles(times, n=100)[-1], peak

    def has_enough(times):
        time.sleep(0.01)
        return len(times) == 400

    watch(has_enough)
    quiet_time, quiet_size = watch(has_enough)
    began = tray.tell("refresh")
    busy_time, busy_size = watch(lambda _: tray.when("refreshed", began, timeout=0.01))
    yield _within("Catalog refresh, other calls' p99", busy_time, quiet_time, 3, "3× quiet", ms)
    yield _within("Catalog refresh, peak memory", busy_size, quiet_size, 1.5, "1.5× quiet", mib)


def idle(stage, tray, client):
    def used():
        return sum(sum(it.cpu_times()[:4]) for it in (tray, client.process))

    before, began = used(), time.monotonic()
    time.sleep(_IDLE_FOR)
    share, requests = (used() - before) / _IDLE_FOR, len(stage.kite.arrivals(began))
    return (
        "Half a minute with no live orders or unknown attempts",
        f"requests: {requests}; {share:.2%} of a core",
        "",
        "",
        "no requests, under 0.1% of a core",
        verdict(not requests and share < 0.001),
    )


def share_ids(kite, count):
    return [share.id for share in kite.market.catalog.shares[:count]]


def _within(work, ours, baseline, most, target, unit):
    ratio = ours / baseline
    return work, unit(ours), unit(baseline), f"{ratio:.2f}×", target, verdict(ratio <= most)
