"""Each fault is staged for real, and must be found and given a remedy."""

import asyncio
import json
import os
import socket
import subprocess
import sys

import pytest

from kite_desktop.base.executables import kite_command
from kite_desktop.desktop import clients
from tests.support.assistant import RESTING_BUY
from tests.support.clock import TUESDAY_MORNING
from tests.support.command_line import run_kite
from tests.support.logging_in import add_profile
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def _own_home(tmp_path, home, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "CLINE_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    monkeypatch.setenv("PATH", os.path.dirname(kite_command()[0]), prepend=os.pathsep)
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={home}/none")


async def faults(rig):
    found = await rig.core.doctor.examine(await rig.core.profiles.open())
    assert all(bool(it.remedy) == (it.state != "ok") for it in found)
    return {it.name: it for it in found if it.state != "ok" and it.name != "Clients"}


def connect_cursor(profile):
    return clients.connect(clients.find_client("cursor"), profile, read_only=False).path


async def test_a_healthy_set_up(rig, home):
    connect_cursor("default")
    done = await run_kite(home, "doctor")
    assert done.code == 0
    assert [line[9:24].strip() for line in done.out.splitlines() if line.startswith("ok")] == [
        *("Tray", "Socket", "Keyring", "Callback port", "Login", "Plan", "Depository"),
        *("Kite's data", "Instruments", "Static IP", "Journal", "Cursor"),
    ]


async def test_the_free_plan_and_a_missing_ddpi_only_warn(make_rig):
    found = await faults(await make_rig(free_plan=True, demat_consent="consent"))
    assert {name: it.state for name, it in found.items()} == dict.fromkeys(
        ("Plan", "Depository"), "warning"
    )


async def test_a_taken_port_a_lost_socket_and_no_screen(rig, home):
    (home / "tray.sock").unlink()
    rig.person.has_display = False
    with socket.create_server(("127.0.0.1", rig.core.settings.callback_port)):
        assert set(await faults(rig)) == {"Callback port", "Socket", "Tray"}


async def test_our_own_use_of_the_port_is_no_fault(rig):
    rig.core.logins.callback_server.listen()
    assert not await faults(rig)


async def test_logged_out(make_rig):
    rig = await make_rig(logged_in=False)
    await add_profile(rig)
    assert "kite --profile personal login" in (await faults(rig))["Login"].remedy
    assert not rig.wire.requests


async def test_a_login_that_kite_has_ended(rig):
    rig.wire.refuse("GET", "/user/profile", status=403, error_type="TokenException", message="No")
    assert "logged out" in (await faults(rig))["Login"].detail


async def test_a_silent_kite_does_not_hold_up_the_rest(rig):
    rig.wire.hang("GET", "/user/profile")
    examining = asyncio.ensure_future(faults(rig))
    await eventually(lambda: rig.wire.sent("GET", "/user/profile"))
    rig.clock.advance(5)
    assert "did not answer within" in (await examining)["Login"].detail


async def test_a_locked_keyring(make_rig, monkeypatch):
    rig = await make_rig(logged_in=False)
    await add_profile(rig)
    monkeypatch.setattr(rig.keyring, "get_password", None)
    await rig.restart()
    assert (await faults(rig))["Keyring"].state == "failed"


@pytest.mark.parametrize(
    ("kites_time", "finding"),
    [
        ("05:00:05", None),
        ("05:10:00", "0:10:00 behind"),
        ("04:00:00", "1:00:00 ahead"),
        ("?", None),
    ],
)
async def test_the_clock_is_compared_with_the_date_on_kites_reply(rig, kites_time, finding):
    header = f"Tue, 05 Jan 2027 {kites_time} GMT"  # the practice account sends none
    rig.account.kite.transport.last_dated_reply = (header, TUESDAY_MORNING)
    fault = (await faults(rig)).get("Clock")
    assert finding in fault.detail if finding else fault is None


async def test_an_old_catalog(rig):
    rig.wire.bad_gateway("GET", "/instruments", times=100)
    rig.clock.shift_wall_clock(24 * 3600)
    await rig.account.catalog.refresh()
    assert "could not be updated" in (await faults(rig))["Instruments"].detail


@pytest.mark.parametrize("is_handed_over", [False, True])
async def test_an_ip_refusal_is_remembered_across_a_restart_for_a_week(make_rig, is_handed_over):
    rig = await make_rig(static_ip=False)
    rig.person.always, rig.person.accepts_offers = "approve", is_handed_over
    async with rig.visit() as assistant:
        await assistant.raw("orders", mode="place", **RESTING_BUY)
    await rig.restart()
    assert "Kite refused an order: IP (203.0.113.7)" in (await faults(rig))["Static IP"].detail

    rig.clock.shift_wall_clock(8 * 24 * 3600)
    assert "Static IP" not in await faults(rig)


async def test_a_damaged_journal(make_rig, home):
    (home / "journal.sqlite3").write_bytes(b"not a database" * 100)
    assert set(await faults(await make_rig())) == {"Journal"}


async def test_a_clients_config(rig):
    file = connect_cursor("gone")
    assert "kite --profile gone disconnect cursor" in (await faults(rig))["Cursor"].remedy

    file.write_text("")
    config = json.loads(connect_cursor("default").read_text())
    config["mcpServers"]["kite-default"]["command"] = str(file.with_name("kite"))
    file.write_text(json.dumps(config))
    assert "kite --profile default connect cursor" in (await faults(rig))["Cursor"].remedy

    file.write_text("{\n  oops")
    assert "line 2" in (await faults(rig))["Cursor"].detail


@pytest.mark.skipif(sys.platform == "win32", reason="a program there needs an extension")
async def test_another_program_named_kite_comes_first(rig, home, tmp_path, monkeypatch):
    assert "Command" not in (await run_kite(home, "doctor")).out
    other = tmp_path / "kite"
    other.write_text("#!/bin/sh\n")
    other.chmod(0o755)

    in_the_terminal = await run_kite(home, "doctor", env={"PATH": str(tmp_path)})
    assert f"Typing `kite` runs {other}" in in_the_terminal.out
    assert in_the_terminal.code == 0

    monkeypatch.setenv("PATH", str(tmp_path))
    assert kite_command()[0] in (await faults(rig))["Command"].remedy


async def test_a_report_is_written_without_a_tray_or_refused_with_the_cause(home, tmp_path):
    await run_kite(home, "doctor", "--report", str(tmp_path / "report.json"))
    refused = await run_kite(home, "doctor", "--report", str(tmp_path / "absent" / "report.json"))

    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["checks"][0], report["kite"]) == ({"name": "Tray", "state": "failed"}, None)
    assert "The report can't be written" in refused.err


async def test_without_a_tray_it_finds_why_that_will_not_start(home):
    (home / "settings.json").write_text('{"callback_port": "soon"}')
    done = await run_kite(home, "doctor")
    assert done.code == 1
    assert "FAILED   Settings" in done.out
    assert "callback_port" in done.out


def test_without_a_tray_it_loads_nothing_heavy():
    script = (
        "import sys; from kite_desktop.doctor.without_tray import checks_without_tray; "
        "checks_without_tray(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"PySide6", "mcp", "httpx", "uvicorn"} & set(loaded)
