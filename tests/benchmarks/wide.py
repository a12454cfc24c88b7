"""Every call, command and window, at a usual size and at ten times that."""

import asyncio
import functools
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from statistics import median

from kite_desktop.base.clock import Clock
from kite_desktop.server import toolbox
from tests.benchmarks.against_baselines import share_ids
from tests.benchmarks.live_dialog import approve
from tests.benchmarks.scenes import fill_account, lengthen_journal
from tests.benchmarks.stage import RATE_WINDOW, mebibytes, open_stage
from tests.benchmarks.tables import mib, ms
from tests.support.examples import READ_ONLY_CALLS, full_calls

COLUMNS = ("Work", "Usual size", "Ten times that", "Growth", "Longest stall")

_PAGES = ("today", "accounts", "clients", "limits", "activity", "settings", "doctor", "welcome")
_COMMANDS = {
    "--help": "",
    "status": "",
    "login": "",
    "connect": "",
    "doctor": "",
    "orders place": "NSE:INFY -s BUY -q 1 -t LIMIT -p 1450 --dry-run",
}
_STILLNESS = 0.4


def measure():
    usual, large = (dict(_at_scale(scale)) for scale in (1, 10))
    for work, (small, _) in usual.items():
        big, stall = large[work]
        unit = mib if "memory" in work else ms
        stalled = "" if stall is None else ms(max(stall, usual[work][1]))
        yield work, unit(small), unit(big), f"{big / small:.1f}×", stalled


def _at_scale(scale):
    """Pairs of the work, and its figure with the longest stall."""
    with open_stage(150_000 * scale, 200 * scale) as stage:
        stage.kite.act(fill_account, scale)
        stage.fetch("/instruments.json")
        began = time.monotonic()
        with stage.watched_tray() as tray:
            yield "First start, download and search", (time.monotonic() - began, None)
            yield from _commands(stage, tray)
            yield from _calls(stage, tray, scale)
            yield "The tray's memory after all those", (mebibytes(tray.process), None)
        stage.log_in()  # the last call logged out
        lengthen_journal(stage.home, 10_000 * scale)
        with stage.watched_tray() as tray:
            yield from _windows(tray)
            yield "The tray's memory with every window open", (mebibytes(tray.process), None)


def _commands(stage, tray):
    def run(words):
        began = time.monotonic()
        process = stage.start("kite", *words)
        output, _ = process.communicate()
        assert process.returncode == 0, output
        return time.monotonic() - began

    for command, arguments in _COMMANDS.items():
        words = f"{command} {arguments}".split()
        yield f"`kite {command}`", _repeated(stage, tray, functools.partial(run, words))


def _calls(stage, tray, scale):
    sizes = _sizes(stage, scale)
    with stage.ours("--read-only") as client:
        for tool, given in READ_ONLY_CALLS:
            yield f"`{tool}`", _read(stage, tray, client, tool, given | sizes.get(tool, {}))
    with stage.ours() as client:
        writer = _Writer(stage, tray, client)
        for tool, given in asyncio.run(full_calls(writer)):
            mode = given.get("mode") or given.get("view") or ""
            work = f"{tool} {mode}".strip()
            arguments = given | sizes.get(work, sizes.get(mode, {}))
            if _is_write(tool, mode):
                yield f"`{work}`", writer.time(tool, arguments)
            else:
                yield f"`{work}`", _read(stage, tray, client, tool, arguments)


def _sizes(stage, scale):
    """By tool or mode, the arguments that make an example as large as this scale asks."""
    ids, today = stage.kite.act(share_ids, 50 * scale), Clock().today()
    page, prices = {"limit": 50 * scale}, {"instruments": ids}
    span = {"from_date": str(today - timedelta(days=7 * scale - 1)), "to_date": str(today)}
    return {
        **dict.fromkeys(("quote", "ltp", "ohlc"), prices),
        **dict.fromkeys(("portfolio holdings", "portfolio positions", "list", "all_trades"), page),
        "historical": span | {"interval": "minute"},
        "market search": page,
        "market option_chain": page,
        "search_instruments": {"limit": 10 * scale},
        "options": {"width": 5 * scale},
        "indicators": {"instruments": ids[: 2 * scale]},
    }


def _is_write(tool, mode):
    modes = next(it.modes for it in toolbox.FULL if it.name == tool)
    return mode == "logout" or (mode in modes and modes[mode].proposes)


def _read(stage, tray, client, tool, arguments):
    return _repeated(stage, tray, lambda: client.call(tool, **arguments).seconds)


def _repeated(stage, tray, work):
    """The stall is that of the first run, which also has code to load."""

    def paced():
        with stage.within_rate_limits():
            return work()

    stall = tray.longest_stall(paced)
    return median(paced() for _ in range(3)), stall


class _Writer:
    """Makes each write once, with a real click. The wait for that click is left out."""

    def __init__(self, stage, tray, client):
        self._stage, self._tray, self._client = stage, tray, client

    async def call(self, tool, **arguments):
        return self._make(tool, arguments)[0].value

    def time(self, tool, arguments):
        return self._make(tool, arguments)[1], None

    def _make(self, tool, arguments):
        time.sleep(RATE_WINDOW)  # its several requests must not queue behind the last call's
        with self._stage.within_rate_limits():
            asked, waited = self._client.begin(tool, **arguments), 0
            if tool in ("orders", "gtt"):
                painted = self._tray.when("painted", asked)
                with ThreadPoolExecutor() as person:
                    clicked = person.submit(approve, self._stage, self._tray)
                    reply = self._client.reply()
                waited = clicked.result() - painted
            else:
                reply = self._client.reply()
        return reply, reply.seconds - waited


def _windows(tray):
    """Each for the first time, until its last paint."""
    for page in _PAGES:
        times = []

        def show(page=page, times=times):
            times.append(tray.tell(page))
            times.append(tray.when("painted", times[0]))
            while painted := tray.when("painted", times[0], _STILLNESS):
                times.append(painted)

        stall = tray.longest_stall(show)
        yield f"Window: {page}", (times[-1] - times[0], stall)
