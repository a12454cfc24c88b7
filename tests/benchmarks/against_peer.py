"""Ours and the peer, turn and turn about. Each function yields rows of the first table."""

import contextlib
import random
from statistics import median

from tests.benchmarks.queries import SEED, draw_queries
from tests.benchmarks.stage import LATENCY, mebibytes, open_stage
from tests.benchmarks.tables import mib, ms, verdict

COLUMNS = ("Work", "Kite Desktop", "kite-mcp", "Ratio", "Target", "Verdict")

_PEERS_FIELDS = ["tradingsymbol", "quantity", "average_price", "last_price", "pnl", "day_change"]
_PEERS_PAGE = 50


def measure():
    with open_stage() as stage:
        with stage.tray() as tray:
            yield start(stage)
            yield from memory(stage, tray)
            with stage.ours() as ours, stage.peer() as peer:
                yield from search(stage, ours, peer)
                yield from holdings(stage, ours, peer)
        yield start_with_launch(stage)


def start(stage):
    ours, peers = _start_ups(stage, 15, lambda client, _: client.start_up, lambda: None)
    return _faster("Spawn to `tools/list`, tray running", ours, peers, 15)


def start_with_launch(stage):
    def until_answered(client, is_ours):
        reply = (
            client.call("portfolio", mode="holdings") if is_ours else client.call("get_holdings")
        )
        return client.start_up + reply.seconds

    stage.kite.set_latency(LATENCY)
    ours, peers = _start_ups(stage, 15, until_answered, stage.quit_tray)
    work = "Spawn to the first answer from Kite, when the tray must be launched"
    return _faster(work, ours, peers, 1 / 1.25)


def memory(stage, tray):
    with contextlib.ExitStack() as stack:
        ours = [stack.enter_context(stage.ours()) for _ in range(5)]
        peers = [stack.enter_context(stage.peer()) for _ in range(5)]
        for our, peer in zip(ours, peers, strict=True):
            with stage.within_rate_limits():
                _search_ours(our, "INFY")
                _search_peer(peer, "NSE", "INFY")  # its smallest list, so its least memory
        our_sizes, peer_sizes = ([mebibytes(it.process) for it in side] for side in (ours, peers))
        total = sum(our_sizes) + mebibytes(tray, *tray.children(recursive=True))
    yield _smaller("Memory of each client's process", median(our_sizes), median(peer_sizes), 6)
    work = "Total memory, five clients after a search, tray included"
    yield _smaller(work, total, sum(peer_sizes), 2)


def search(stage, ours, peer):
    for exchange in ("NSE", "NFO"):
        with stage.within_rate_limits():
            _search_ours(ours, exchange)
            _search_peer(peer, exchange, exchange)
    our_times, peer_times = [], []
    for exchange, query in stage.kite.act(draw_queries, 64):
        with stage.within_rate_limits():
            our_times.append(_search_ours(ours, query))
        with stage.within_rate_limits():
            peer_times.append(_search_peer(peer, exchange, query))
    usual = median(peer_times)
    yield _faster("Warm search, median of 64 varied queries", median(our_times), usual, 12)
    yield _faster("Warm search, our slowest against its median", max(our_times), usual, 2)


def holdings(stage, ours, peer):
    every_row = {"mode": "holdings", "limit": 200}
    calls = (
        lambda: stage.fetch("/portfolio/holdings"),
        lambda: peer.call("get_holdings").seconds,
        lambda: ours.call("portfolio", **every_row, fields=_PEERS_FIELDS).seconds,
        lambda: ours.call("portfolio", **every_row).seconds,
    )
    times, chance = {call: [] for call in calls}, random.Random(SEED)
    for _ in range(41):
        # In no fixed order: the peer's two requests earn whatever follows it a longer rest.
        for call in chance.sample(calls, len(calls)):
            with stage.within_rate_limits():
                times[call].append(call())
    direct, *others = map(median, times.values())
    peers, few, every = (each - direct for each in others)
    yield _faster("200 holdings, time over a direct HTTP call, six fields", few, peers, 2)
    yield _faster("The same with every field", every, peers, 1)


def _start_ups(stage, rounds, seconds, after_ours):
    ours, peers = [], []
    for _ in range(1 + rounds):
        with stage.ours() as client:
            ours.append(seconds(client, True))
        after_ours()
        with stage.peer() as client:
            peers.append(seconds(client, False))
    return median(ours[1:]), median(peers[1:])  # the first may have had bytecode to write


def _search_ours(client, query):
    return client.call("market", mode="search", query=query, limit=_PEERS_PAGE).seconds


def _search_peer(client, exchange, query):
    return client.call("get_instruments", exchange=exchange, search=query).seconds


def _faster(work, ours, peers, target):
    ratio = peers / ours
    wanted = "no slower" if target == 1 else "at most " * (target < 1) + _speed(target, "g")
    return work, ms(ours), ms(peers), _speed(ratio, ".3g"), wanted, verdict(ratio >= target)


def _speed(ratio, digits):
    return f"{ratio:{digits}}× faster" if ratio >= 1 else f"{1 / ratio:{digits}}× slower"


def _smaller(work, ours, peers, target):
    ratio = peers / ours
    return work, mib(ours), mib(peers), f"1/{ratio:.2f}", f"1/{target}", verdict(ratio >= target)
