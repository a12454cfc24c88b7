"""An installation whose `kite` is the real one and whose `kite-desktop` is a stand-in."""

import contextlib
import json
import os
import queue
import shlex
import site
import subprocess
import sys
import sysconfig
import threading
import venv
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import TIMEOUT, wait_until

STAND_IN_TRAY = Path(__file__).parents[1] / "link" / "stand_in_tray.py"
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"elicitation": {}},
    "clientInfo": {"name": "raw client", "version": "1"},
}


class Installation:
    def __init__(self, scratch, home):
        if sys.platform == "win32":
            pytest.skip("the stand-in installation is made of shell scripts")
        self.home = home
        self.environment = {
            "HOME": str(scratch),
            "PATH": os.defpath,
            "KITE_DESKTOP_HOME": str(home),
        }
        self.kite = _install(scratch / "Kite Desktop")
        self._processes = []
        self.script()

    def script(self, **plan):
        (self.home / "script.json").write_text(json.dumps(plan))

    def events(self, kind):
        file = self.home / "events.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def spawn(self, *arguments, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = self.environment | variables
        process = subprocess.Popen([self.kite, *arguments], env=environment, **pipes)
        self._processes.append(process)
        return process

    def run(self, *arguments, stdin=b"", **variables):
        process = self.spawn(*arguments, **variables)
        out, err = process.communicate(stdin, timeout=TIMEOUT)
        return subprocess.CompletedProcess(
            arguments, process.returncode, out.decode(), err.decode()
        )

    def relay(self, *arguments, **variables):
        return RawClient(self.spawn("mcp", *arguments, **variables))

    def kill_tray(self):
        for started in self.events("started"):
            with contextlib.suppress(psutil.NoSuchProcess):
                tray = psutil.Process(started["pid"])
                if str(STAND_IN_TRAY) in tray.cmdline():
                    tray.kill()
                    wait_until(lambda tray=tray: tray.status() == psutil.STATUS_ZOMBIE)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._processes:
            process.kill()
            process.wait()
        self.kill_tray()


class RawClient:
    """Speaks to a relay line by line, as no well-behaved client library would let us."""

    def __init__(self, process):
        self.process = process
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def call(self, request_id, tool, **arguments):
        self.send(id=request_id, method="tools/call", params={"name": tool, "arguments": arguments})

    def receive(self):
        return json.loads(self._lines.get(timeout=TIMEOUT))

    def initialize(self):
        self.send(id="hello", method="initialize", params=HELLO)
        assert self.receive()["result"]["serverInfo"]["name"] == "stand-in"
        self.send(method="notifications/initialized")
        return self

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)


def _install(prefix):
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
    (packages / "project.pth").write_text(
        "".join(f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
    )
    python = prefix / "bin" / "python"
    programs = {"kite": Path(sys.executable).with_name("kite"), "kite-desktop": STAND_IN_TRAY}
    for name, source in programs.items():
        program = python.with_name(name)
        program.write_text(f'#!/bin/sh\nexec {shlex.join([str(python), "-P", str(source)])} "$@"\n')
        program.chmod(0o755)
    return str(python.with_name("kite"))
