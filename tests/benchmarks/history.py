"""Importing a tradebook and reporting on it, against `csv.reader` over the same file.

Times are CPU time, the workers' included, so other load on the machine moves them little.
"""

import asyncio
import contextlib
import csv
import random
import resource
import tempfile
import time
from collections import Counter, defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks.tables import mib, ms, verdict
from tests.support.clock import MovableClock
from tests.support.command_line import run_kite
from tests.support.rig import Rig
from tests.support.statements import fill, holdings, tradebook

COLUMNS = (
    "Work",
    "10,000 fills",
    "100,000 fills",
    "Growth",
    "To `csv.reader`",
    "Target",
    "Verdict",
)

_SIZES = (10_000, 100_000)
_RUNS = 5
_MODES = ("pnl", "lots", "tax", "returns")
_MOST = {"`kite import`": 20} | {f"`history {mode}`": 3 for mode in _MODES}
_MEMORY, _LOOP = "A worker's peak memory", "The GUI thread's most work in 20 ms"


def measure():
    small, large = (asyncio.run(_measure(size)) for size in _SIZES)
    growth = {name: large[name] / small[name] for name in large}
    for name in ("`csv.reader`", *_MOST):
        ratio, most = large[name] / large["`csv.reader`"], _MOST.get(name)
        is_met = most and ratio <= most and growth[name] <= 10
        judged = (f"{most}×", verdict(is_met)) if most else ("", "")
        yield (
            name,
            ms(small[name]),
            ms(large[name]),
            f"{growth[name]:.1f}×",
            f"{ratio:.1f}×",
            *judged,
        )
    for name, unit in ((_MEMORY, mib), (_LOOP, ms)):
        sizes = unit(small[name]), unit(large[name])
        yield name, *sizes, f"{growth[name]:.1f}×", "", "10× growth", verdict(growth[name] <= 10)


def trading_life(size):
    """Three years in 300 shares: half of the orders are day trades, in one to three fills each."""
    dice, held, fills = random.Random(size), Counter(), []
    days = [day for n in range(1095) if (day := date(2024, 1, 5) + timedelta(n)).weekday() < 5]
    while len(fills) < size:
        day, number = days[len(fills) * len(days) // size], dice.randrange(300)
        symbol, quantity = f"SHARE{number}", dice.randint(1, 50)
        if dice.random() < 1 / 3:
            sides = (1, -1)
        else:
            sides = (-1,) if held[symbol] >= 3 * quantity and dice.random() < 0.55 else (1,)
        parts = dice.randint(1, 3)
        for side in sides:
            clock = f"{dice.randint(10, 14)}:{dice.randrange(60):02}:{dice.randrange(60):02}"
            order = {"order_id": str(10**15 + len(fills)), "order_execution_time": f"{day}T{clock}"}
            order["isin"] = f"INE{number:03}A01010"
            for _ in range(parts):
                price = round((100 + 7 * number) * dice.uniform(0.9, 1.1), 2)
                fills.append(fill(str(day), symbol, side * quantity, price, **order))
                held[symbol] += side * quantity
    return fills, {symbol: (it, None, 100 + 7 * int(symbol[5:])) for symbol, it in held.items()}


async def _measure(size):
    with tempfile.TemporaryDirectory(prefix="kd-") as folder:
        fills, held = trading_life(size)
        book = tradebook(Path(folder) / "book.csv", fills)
        stated = holdings(Path(folder) / "held.xlsx", "2027-01-04", held)
        del fills
        async with Rig(Path(folder), MovableClock(), logged_in=False) as rig:
            return await _through_the_app(rig, book, stated)


async def _through_the_app(rig, book, stated):
    await run_kite(rig.home, "import", stated)
    assistant = await rig.connect()
    await assistant.call("history", mode="returns")
    times, turns = defaultdict(list), []
    for number in range(2, 2 + _RUNS):
        times["`csv.reader`"] += [_read_csv(book) for _ in range(3)]
        began = _cpu()
        assert not (await run_kite(rig.home, "import", book)).code
        times["`kite import`"].append(_cpu() - began)
        for mode in _MODES:
            began = _cpu()
            assert (await assistant.call("history", mode=mode))["checked"]
            times[f"`history {mode}`"].append(_cpu() - began)
        await run_kite(rig.home, "import", "--undo", str(number))

    # Apart, since watching takes time of its own.
    sizes = []
    watching = asyncio.gather(_watch_loop(turns), _watch_workers(sizes))
    await run_kite(rig.home, "import", book)
    for mode in _MODES:
        await assistant.call("history", mode=mode)
    watching.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await watching
    figures = {name: median(each) for name, each in times.items()}
    return figures | {_MEMORY: max(sizes), _LOOP: max(turns)}


async def _watch_workers(sizes):
    def look():
        for child in psutil.Process().children():
            with contextlib.suppress(psutil.Error):
                if "kite_desktop.history.worker" in child.cmdline():
                    sizes.append(child.memory_info().rss / 2**20)

    while True:
        await asyncio.to_thread(look)
        await asyncio.sleep(0.01)


async def _watch_loop(turns):
    while True:
        began = time.thread_time()
        await asyncio.sleep(0.02)
        turns.append(time.thread_time() - began)


def _read_csv(file):
    began = time.process_time()
    with file.open(newline="") as text:
        for _ in csv.reader(text):
            pass
    return time.process_time() - began


def _cpu():
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + workers.ru_utime + workers.ru_stime
