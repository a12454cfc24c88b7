import json
import os
import sys

import pytest

from kite_desktop.link.instance import claim, record_desktop, recorded_desktop
from tests.support.waiting import TIMEOUT, wait_until

LOCAL_KITE = {
    "KITE_API_ROOT": "http://127.0.0.1:9",
    "KITE_API_KEY": "key",
    "KITE_ACCESS_TOKEN": "token",
    "KITE_POLICY": "{}",
}


@pytest.fixture
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def test_five_relays_at_once_launch_one_tray_that_outlives_them(installation):
    clients = [installation.relay() for _ in range(5)]
    for client in clients:
        client.initialize()
    for client in clients:
        client.process.stdin.close()
        assert client.process.wait(TIMEOUT) == 0
        assert client.process.stderr.read() == b""  # it would never end if the tray held it

    (tray,) = installation.events("started")
    assert tray["argv"] == ["--background"]
    assert os.getsid(tray["pid"]) == tray["pid"]


def test_the_tray_gets_its_desktop_back_and_little_of_the_clients(installation, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":77")
    monkeypatch.setenv("XAUTHORITY", str(installation.home / "from an earlier login"))
    record_desktop(installation.home)
    private = {"HTTPS_PROXY": "http://127.0.0.1:9", "OPENAI_API_KEY": "x", "PYTHONPATH": "/none"}
    installation.run("mcp", DISPLAY=":78", XAUTHORITY="/today", **private, **LOCAL_KITE)

    environment = installation.events("started")[0]["environment"]
    assert not private.keys() & environment.keys()
    expected = {"DISPLAY": ":77", "XAUTHORITY": "/today", **LOCAL_KITE, **installation.environment}
    assert expected.items() <= environment.items()


@pytest.mark.parametrize(("variables", "platform"), [({}, None), (LOCAL_KITE, "offscreen")])
def test_a_client_can_hide_only_a_test_servers_tray(installation, variables, platform):
    installation.run("mcp", QT_QPA_PLATFORM="offscreen", **variables)
    assert installation.events("started")[0]["environment"].get("QT_QPA_PLATFORM") == platform


def test_a_tray_that_cannot_start_is_quoted(installation):
    installation.script(crash="libxcb-cursor0 is missing; api_secret=abcdefgh12345")
    done = installation.run("mcp")
    assert (done.returncode, done.stdout) == (1, "")
    assert "could not start: libxcb-cursor0 is missing; api_secret=[redacted]" in done.stderr


def test_a_tray_that_gave_way_to_a_quitting_one_is_launched_again(installation):
    quitting = claim(installation.home)
    client = installation.relay()
    wait_until(lambda: installation.events("gave way"))
    quitting.release()
    client.initialize()
    assert len(installation.events("listening")) == 1


def test_a_state_folder_that_cannot_be_made_is_named(installation):
    blocked = installation.home / "script.json" / "state"
    done = installation.run("mcp", KITE_DESKTOP_HOME=str(blocked))
    assert done.returncode == 1
    assert f"{blocked}: " in done.stderr
    assert "Not a directory" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it is refused")
def test_a_state_folder_too_long_for_a_socket_address_works(installation):
    installation.home = installation.home / ("long " * 30 + "name")
    installation.home.mkdir()
    installation.script()
    installation.relay(KITE_DESKTOP_HOME=str(installation.home)).initialize()
    assert (installation.home / "tray.sock").is_socket()


def test_only_one_claim_holds_at_a_time(home):
    first = claim(home)
    assert claim(home) is None
    first.release()
    claim(home).release()


def test_a_tray_without_a_display_keeps_the_last_record(home, monkeypatch, no_display):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-7")
    record_desktop(home)
    monkeypatch.delenv("WAYLAND_DISPLAY")
    record_desktop(home)
    assert recorded_desktop(home)["WAYLAND_DISPLAY"] == "wayland-7"


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[]",
        json.dumps({"format": 2, "variables": {"DISPLAY": ":1"}}),
        json.dumps({"format": 1, "variables": {"LD_PRELOAD": "x", "DISPLAY": 1, "LANG": "\0"}}),
    ],
)
def test_an_edited_record_adds_nothing_to_the_trays_environment(home, content):
    (home / "desktop.json").write_text(content)
    assert recorded_desktop(home) == {}
