"""The real `kite-desktop`, with no display, against a practice Kite that outlives it."""

import asyncio
import contextlib
import json
import multiprocessing
import os
import sqlite3
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from kite_desktop import app, practice
from kite_desktop.base.executables import tray_command
from kite_desktop.link.dial import NotRunning, ask_running_tray
from kite_desktop.practice.http.server import Options, PracticeServer
from tests.safety.client import Client
from tests.support.faults import Wire
from tests.support.rig import free_port
from tests.support.waiting import TIMEOUT, eventually


@contextlib.contextmanager
def journal_locked(home):
    with contextlib.closing(sqlite3.connect(home / "journal.sqlite3", timeout=TIMEOUT)) as journal:
        journal.execute("BEGIN IMMEDIATE")
        yield


class Tray:
    def __init__(self, home, scratch, policy=None):
        if sys.platform != "linux":
            pytest.skip("only on Linux can the tray be started without a display")
        self.home, self.wire = home, Wire()
        options = Options(rate_limits=False, moving_prices=False)
        self.kite = PracticeServer(options, port=free_port(), wrap=self.wire)  # tests restart it
        self.output = scratch / "tray-output"
        self._scratch, self._policy = scratch, policy or {}
        self._exits = contextlib.AsyncExitStack()

    async def __aenter__(self):
        self._exits.enter_context(self.kite)
        self.environment = {
            "HOME": str(self._scratch),
            "PATH": os.defpath,
            "KITE_DESKTOP_HOME": str(self.home),
            **self.variables(),
        }
        self._exits.callback(self.kill)
        try:
            await self.start()
        except BaseException:
            await self._exits.aclose()
            raise
        return self

    async def __aexit__(self, *failure):
        await self._exits.aclose()

    def variables(self):
        return {
            "KITE_API_ROOT": self.kite.root,
            "KITE_API_KEY": practice.API_KEY,
            "KITE_ACCESS_TOKEN": self.kite.issue_token(),
            "KITE_POLICY": json.dumps(self._policy),
        }

    def command(self):
        return [*tray_command(), "--background"]

    def spawn(self):
        with self.output.open("ab") as output:
            return psutil.Popen(
                self.command(),
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    async def start(self):
        self.process = self.spawn()
        await eventually(self.status, timeout=60)

    def kill(self):
        """SIGKILL."""
        if self.process.poll() is None:
            self.process.kill()
            self.process.wait()

    async def status(self):
        assert self.process.poll() is None, self.output.read_text()
        with contextlib.suppress(NotRunning):
            return (await asyncio.to_thread(ask_running_tray, self.home, "status"))["status"]
        return None

    def visit(self, *arguments, **options):
        return Client(self.home, *arguments, env=self.environment, **options)

    async def connect(self, *arguments, **options):
        return await self._exits.enter_async_context(self.visit(*arguments, **options))

    def orders(self):
        return self.kite.call(lambda kite: kite.orders())


class ForkedTray(Tray):
    """For many starts: each is a new process running `kite-desktop`, with its imports done."""

    def spawn(self):
        self.output.touch()
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["kite_desktop.core.core", __name__])
        process = context.Process(target=_run_tray, args=(self.environment, self.output))
        process.start()
        return SimpleNamespace(poll=lambda: process.exitcode, kill=process.kill, wait=process.join)


def _run_tray(environment, output):
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = ["--background"]
    with output.open("a", buffering=1) as sys.stderr:
        sys.exit(app.main())
