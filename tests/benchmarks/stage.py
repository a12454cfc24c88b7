"""Where everything is measured: a throwaway X11 desktop, a loopback Kite, and a tray."""

import contextlib
import functools
import http.client
import queue
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from installers.tour_screen import wait_for
from kite_desktop.link.dial import NotRunning, ask_running_tray
from kite_desktop.practice import API_KEY
from tests.benchmarks.client import Client
from tests.benchmarks.kite import loopback_kite
from tests.benchmarks.peer import prepare_peer
from tests.support.desktop import Desktop

LATENCY = 0.05
RATE_WINDOW = 1.15  # the second that Kite counts requests in, and a margin

_PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
_WATCHED_TRAY = Path(__file__).with_name("watched_tray.py")


@contextlib.contextmanager
def open_stage(instruments=150_000, holdings=200):
    with (
        tempfile.TemporaryDirectory(prefix="kite") as home,
        Desktop(Path(home)) as desktop,
        loopback_kite(instruments, holdings) as kite,
    ):
        yield Stage(desktop, kite)


class Stage:
    def __init__(self, desktop, kite):
        self.desktop, self.kite = desktop, kite
        self.home = desktop.user_home / "state"
        self.log_in()
        self._connection = http.client.HTTPConnection(self.root.removeprefix("http://"))

    def log_in(self):
        self.root, self.token = self.kite.login()
        self.environment = self.desktop.environment | {
            "KITE_DESKTOP_HOME": str(self.home),
            "KITE_API_ROOT": self.root,
            "KITE_API_KEY": API_KEY,
            "KITE_ACCESS_TOKEN": self.token,
        }
        self.headers = {"Authorization": f"token {API_KEY}:{self.token}", "X-Kite-Version": "3"}

    def start(self, program, *arguments):
        command = [self.desktop.programs / program, *arguments]
        return self.desktop.start(*command, env=self.environment, **_PIPES)

    def ours(self, *arguments):
        """With whole replies, as the peer gives."""
        return Client(lambda: self.start("kite", "mcp", "--max-reply", "0", *arguments))

    def peer(self):
        command, environment = self._peer
        quiet = {"stderr": subprocess.DEVNULL}
        return Client(lambda: self.desktop.start(*command, env=environment, **_PIPES, **quiet))

    @contextlib.contextmanager
    def tray(self):
        """The installed program, untouched."""
        with self._until_quit(self.start("kite-desktop", "--background")) as process:
            yield process

    @contextlib.contextmanager
    def watched_tray(self):
        command = [sys.executable, "-P", _WATCHED_TRAY, "--background"]
        started = self.desktop.start(*command, env=self.environment, **_PIPES)
        with self._until_quit(started) as process:
            yield WatchedTray(started, process)

    def quit_tray(self):
        trays = self.desktop.trays()
        ask_running_tray(self.home, "quit")
        wait_for(lambda: not any(map(_is_alive, trays)), "the tray to quit")

    def fetch(self, path):
        """The seconds that a bare HTTP call takes, on an open connection and with no parsing."""
        began = time.monotonic()
        self._connection.request("GET", path, headers=self.headers)
        reply = self._connection.getresponse()
        reply.read()
        assert reply.status == 200, reply.status
        return time.monotonic() - began

    @contextlib.contextmanager
    def within_rate_limits(self):
        """Afterwards, rests for as long as Kite's limits ask, so that they delay no later call."""
        began = time.monotonic()
        yield
        time.sleep(min(sum(_rest_after(it.path) for it in self.kite.arrivals(began)), RATE_WINDOW))

    @functools.cached_property
    def _peer(self):
        return prepare_peer(self.desktop.user_home / "peer", self.root, self.token)

    @contextlib.contextmanager
    def _until_quit(self, started):
        wait_for(self._is_logged_in, "the tray to start")
        with self.ours() as client:
            _await_catalog(client)
        yield psutil.Process(started.pid)
        self.quit_tray()
        started.wait()

    def _is_logged_in(self):
        with contextlib.suppress(NotRunning):
            return ask_running_tray(self.home, "status")


class Stall(NamedTuple):
    """The longest between two turns of the GUI thread's loop."""

    seconds: float
    cpu_seconds: float  # which other load on the machine moves little


class WatchedTray:
    def __init__(self, started, process):
        self.process = process
        self._started = started
        self._events = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def tell(self, command):
        now = time.monotonic()
        self._started.stdin.write(f"{command}\n".encode())
        self._started.stdin.flush()
        return now

    def when(self, event, after, timeout=60.0):
        """The time of the next such event, or None if `timeout` passes in silence."""
        with contextlib.suppress(queue.Empty):
            while True:
                name, at = self._events.get(timeout=timeout)
                if name == event and at >= after:
                    return at
        return None

    def times(self, event, after):
        """Of every such event so far."""
        return list(iter(lambda: self.when(event, after, timeout=0.1), None))

    @contextlib.contextmanager
    def pulsing(self):
        """Gives a list, into which the block's `Stall` is put when it ends."""
        self.when("pulsing", self.tell("start-pulse"))
        yield (stalls := [])
        self.tell("stop-pulse")
        stalls.append(Stall(self.when("stalled", after=0), self.when("worked", after=0)))

    def _read(self):
        for line in self._started.stdout:
            name, at = line.decode().split()
            self._events.put((name, float(at)))


def mebibytes(*processes):
    """Resident memory, with shared pages counted in each process that has them."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 2**20


def _rest_after(path):
    return RATE_WINDOW if path.startswith("/quote") else 0.6 if "/historical/" in path else 0.115


def _await_catalog(client):
    while True:
        try:
            return client.call("market", mode="search", query="INFY")
        except RuntimeError as error:
            if "still loading" not in str(error):
                raise


def _is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
