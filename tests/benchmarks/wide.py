"""Every call, command and window at ten times the usual size. Only the costly ones get a row."""

import asyncio
import functools
import sys
import time
from datetime import timedelta
from typing import NamedTuple

from kite_desktop.base.clock import Clock
from tests.benchmarks.against_baselines import share_ids
from tests.benchmarks.scenes import fill_account, lengthen_journal, move_prices, plain_holdings
from tests.benchmarks.stage import Stall, open_stage
from tests.benchmarks.tables import ms, verdict
from tests.support.examples import READ_ONLY_CALLS, full_calls

COLUMNS = ("Work", "Time", "Longest stall", "Its CPU time", "Under 16 ms")

_SCALE = 10
_LONGEST_STALL = 0.016
_NOTICEABLE = 0.25
_PAGES = (
    "accounts",
    "clients",
    "limits",
    "activity",
    "history",
    "settings",
    "doctor",
    "welcome",
)
_COMMANDS = {
    "status": "",
    "connect": "",
    "orders place": "NSE:INFY -s BUY -q 1 -t LIMIT -p 1450 --dry-run",
}
_STILLNESS = 0.4


class Timing(NamedTuple):
    work: str
    seconds: float
    stall: Stall

    @property
    def is_costly(self):
        return self.seconds > _NOTICEABLE or self.stall.seconds >= _LONGEST_STALL

    def row(self, *, is_judged):
        judged = verdict(self.stall.seconds < _LONGEST_STALL) if is_judged else ""
        return self.work, ms(self.seconds), *map(ms, self.stall), judged


def measure():
    with open_stage(holdings=200 * _SCALE) as stage:
        stage.kite.act(fill_account, _SCALE)
        with stage.watched_tray() as tray:
            calls = [*_commands(stage, tray), *_calls(stage, tray)]
        stage.log_in()  # the last call logged out
        lengthen_journal(stage.home, 10_000 * _SCALE)
        with stage.watched_tray() as tray:
            today, windows = list(_today(stage, tray)), list(_windows(tray))
            calls += _longest_plans(stage, tray)
    costly = sorted((it for it in calls if it.is_costly), key=lambda it: it.stall, reverse=True)
    rest = [it for it in calls if not it.is_costly]
    yield from (it.row(is_judged=True) for it in costly)
    yield _worst(f"The other {len(rest)} calls and commands, at worst", rest).row(is_judged=True)
    yield from (it.row(is_judged=True) for it in today)
    others = f"Opening each of {len(windows)} other windows, at worst"
    yield _worst(others, windows).row(is_judged=False)


def _worst(work, timings):
    return Timing(work, max(it.seconds for it in timings), max(it.stall for it in timings))


def _commands(stage, tray):
    def run(words):
        process = stage.start("kite", *words)
        output, _ = process.communicate()
        assert process.returncode == 0, output

    for command, arguments in _COMMANDS.items():
        words = f"{command} {arguments}".split()
        yield _timed(stage, tray, f"kite {command}", functools.partial(run, words))


def _calls(stage, tray):
    sizes = _sizes(stage)
    tray.tell("approve-after 0")
    with stage.ours("--read-only") as client:
        for tool, given in READ_ONLY_CALLS:
            call = functools.partial(client.call, tool, **given | sizes.get(tool, {}))
            yield _timed(stage, tray, tool, call)
    with stage.ours() as client:
        for tool, given in asyncio.run(full_calls(_Assistant(client))):
            mode = given.get("mode") or given.get("view") or ""
            work = f"{tool} {mode}".strip()
            arguments = given | sizes.get(work, sizes.get(mode, {}))
            yield _timed(stage, tray, work, functools.partial(client.call, tool, **arguments))


def _longest_plans(stage, tray):
    """As many steps as one approval takes, shown and sent. The first looks at every holding."""
    held = stage.kite.act(plain_holdings, 100)
    plans = {
        "protect": {"stop_percent": 8},
        "invest": {
            "amount": 2_000_000,
            "weights": [{"instrument": it, "weight": 1} for it in held],
        },
        "exit": {"instruments": held, "product": "CNC"},
    }
    tray.tell("hide")
    tray.tell("approve-after 0")
    with stage.ours() as client:
        for mode, arguments in plans.items():
            call = functools.partial(client.call, "plan", mode=mode, **arguments)
            yield _timed(stage, tray, mode, call)._replace(work=f"`plan {mode}`, 100 instruments")


def _sizes(stage):
    """By tool or mode, the arguments that make an example as large as the scale asks."""
    ids, today = stage.kite.act(share_ids, 50 * _SCALE), Clock().today()
    page, prices = {"limit": 50 * _SCALE}, {"instruments": ids}
    span = {"from_date": str(today - timedelta(days=7 * _SCALE - 1)), "to_date": str(today)}
    return {
        **dict.fromkeys(("quote", "ltp", "ohlc"), prices),
        **dict.fromkeys(("portfolio holdings", "portfolio positions", "list", "all_trades"), page),
        "historical": span | {"interval": "minute"},
        "market search": page,
        "market option_chain": page,
        "search_instruments": {"limit": 10 * _SCALE},
        "options": {"width": 5 * _SCALE},
    }


def _timed(stage, tray, work, run):
    """Once only, so that the stall includes whatever is loaded at its first use."""
    with stage.within_rate_limits(), tray.pulsing() as stalls:
        began = time.monotonic()
        run()
        seconds = time.monotonic() - began
    timing = Timing(f"`{work}`", seconds, *stalls)
    print("Timed:", *timing.row(is_judged=False), sep="\t", file=sys.stderr)
    return timing


class _Assistant:
    def __init__(self, client):
        self._client = client

    async def call(self, tool, **arguments):
        return self._client.call(tool, **arguments).value


def _today(stage, tray):
    """It is the first window to be opened, so it pays for the main window and the fonts."""

    def until_drawn(command):
        asked = tray.tell(command)
        tray.tell("await-today")
        return tray.when("drawn", asked) - asked

    with tray.pulsing() as stalls:
        seconds = until_drawn("today")
        _last_paint(tray, time.monotonic())
    yield Timing("Today: the first opening, until its figures are in", seconds, *stalls)

    stage.kite.act(move_prices)
    with tray.pulsing() as stalls:
        seconds = until_drawn("press Refresh")
        for command in (*(f"scroll {it / 4}" for it in range(1, 5)), "press Next holdings"):
            assert _last_paint(tray, tray.tell(command)), command
    yield Timing("Today: a refresh at new prices, then scrolling and paging", seconds, *stalls)


def _last_paint(tray, asked):
    last = None
    while painted := tray.when("painted", asked, _STILLNESS):
        last = painted
    return last


def _windows(tray):
    """Each for the first time, until its last paint."""
    for page in _PAGES:
        with tray.pulsing() as stalls:
            asked = tray.tell(page)
            first = tray.when("painted", asked)
            last = _last_paint(tray, asked) or first
        yield Timing(page, last - asked, *stalls)
