import contextlib
import json
import signal
import subprocess
import sys
import threading

import pytest
from kiteconnect import KiteConnect

from kite_desktop.practice import API_KEY
from kite_desktop.practice.http.server import Options, PracticeServer


@contextlib.contextmanager
def alone(*arguments):
    command = [sys.executable, "-m", "kite_desktop.practice", "--no-rate-limits", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            said = json.loads(process.stdout.readline())
            yield process, KiteConnect(said["api_key"], said["access_token"], root=said["root"])
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to handle")
def test_it_runs_alone_and_leaves_quietly():
    with alone("--holdings", "200") as (process, sdk):
        assert len(sdk.holdings()) == 200
        process.send_signal(signal.SIGTERM)
        assert (process.communicate(), process.returncode) == ((b"", b""), 0)


def test_the_account_survives_a_kill_and_its_file_holds_no_token(tmp_path):
    file = tmp_path / "practice.json"
    sale = {"transaction_type": "SELL", "quantity": 1, "order_type": "LIMIT", "product": "CNC"}
    with alone("--state-file", file, "--holdings", "100") as (_, sdk):
        for price in (1400, 1600):
            sdk.place_order("regular", "NSE", "INFY", price=price, **sale)
        sdk.place_gtt("single", "INFY", "NSE", [1400], 1500, [sale | {"price": 1400}])
        before, token = (sdk.orders(), sdk.trades(), sdk.get_gtts()), sdk.access_token
    assert token not in file.read_text()
    with alone("--state-file", file) as (_, sdk):
        sdk.set_access_token(token)
        assert (sdk.orders(), sdk.trades(), sdk.get_gtts()) == before
        assert (len(sdk.holdings()), sdk.holdings()[0]["quantity"]) == (100, 99)
        assert sdk.positions()["net"][0]["quantity"] == -1


def test_days_that_pass_while_it_is_stopped_are_settled(tmp_path, clock):
    options = Options(state_file=tmp_path / "practice.json")
    with PracticeServer(options, clock=clock) as server:
        server.call(
            lambda kite: kite.set_position(kite.contracts("NIFTY", "CE", 26000)[0], "NRML", 65, 1)
        )
    clock.advance(30 * 86400)
    with PracticeServer(options, clock=clock) as server:
        sdk = KiteConnect(API_KEY, server.issue_token(), root=server.root)
        assert sdk.positions()["net"] == []


@pytest.mark.parametrize("content", [b"", b'{"version": 1, "acc', b'{"version": 1}', b"\xff\x00"])
def test_a_damaged_file_is_set_aside(tmp_path, content):
    file = tmp_path / "practice.json"
    for _ in range(2):
        file.write_bytes(content)
        with PracticeServer(Options(state_file=file)) as server:
            server.issue_token()
    assert [kept.read_bytes() for kept in tmp_path.glob("*.damaged-*")] == [content] * 2
    assert json.loads(file.read_text())["version"] == 1


def test_it_restarts_on_its_port_with_its_account(server, sdk, place):
    place()
    server.stop()
    server.start()
    sdk.reqsession.close()
    assert len(sdk.orders()) == 1


def test_a_taken_port_is_an_error_that_leaves_no_thread(server):
    threads = set(threading.enumerate())
    with pytest.raises(OSError, match="bind"):
        PracticeServer(port=int(server.root.rpartition(":")[2])).start()
    assert set(threading.enumerate()) <= threads
