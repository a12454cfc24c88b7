import json

import pytest

from kite_desktop.accounts.settings import Settings
from kite_desktop.base.errors import InvalidInput
from kite_desktop.commands.connect import connect, disconnect
from kite_desktop.desktop.clients import entries, find_client
from tests.support.command_line import run_kite


@pytest.fixture(autouse=True)
def settings(user_home, home, monkeypatch):
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    settings = Settings.load(home)
    settings.profiles = ["main", "huf"]
    settings.save()
    return settings


def test_connecting_takes_the_default_profile_and_ends_with_the_next_step(capsys):
    assert connect("cursor", None, read_only=False) == 0
    said = capsys.readouterr().out
    assert "Cursor is now set up for the 'main' profile." in said
    assert said.endswith("Quit Cursor completely and reopen it.\n")
    connect("cursor", None, read_only=False)
    assert "already set up" in capsys.readouterr().out


def test_the_list_shows_each_state_despite_a_broken_file(user_home, home, capsys):
    connect("codex", "huf", read_only=True)
    (user_home / ".cursor").mkdir()
    (user_home / ".claude.json").write_text("{\n?")
    capsys.readouterr()

    assert connect(None, None, read_only=False) == 0
    table, _, snippet, last = capsys.readouterr().out.split("\n\n")
    states = {line.split()[0]: line for line in table.splitlines()}
    assert states["codex"].endswith("connected: huf (read-only)")
    assert states["cursor"].endswith("not connected")
    assert states["zed"].endswith("not found")
    assert "line 2" in states["claude-code"]
    assert json.loads(snippet)["mcpServers"]["kite-main"]["env"] == {"KITE_DESKTOP_HOME": str(home)}
    assert "reopen" in last


def test_an_unknown_profile_lists_the_known_ones(user_home):
    with pytest.raises(InvalidInput, match="main, huf, practice"):
        connect("cursor", "mian", read_only=False)
    with pytest.raises(InvalidInput, match="main, huf, practice"):
        disconnect("cursor", "mian")
    assert list(user_home.iterdir()) == []


def test_disconnecting_a_profile_that_has_been_removed(settings, capsys):
    connect("zed", "huf", read_only=False)
    settings.profiles = ["main"]
    settings.save()
    assert disconnect("zed", None) == 0
    assert "kite --profile huf disconnect zed" in capsys.readouterr().out
    assert disconnect("zed", "huf") == 0
    assert entries(find_client("zed")) == []


async def test_a_running_tray_decides_which_profiles_there_are(rig):
    """This one was started on a local Kite, which the command's environment knows nothing of."""
    assert (await run_kite(rig.home, "connect", "cursor")).code == 0
    assert [entry.profile for entry in entries(find_client("cursor"))] == ["default"]

    refused = await run_kite(rig.home, "--profile", "practice", "connect", "cursor")
    assert (refused.code, "Known profiles: default" in refused.err) == (2, True)

    assert (await run_kite(rig.home, "disconnect", "cursor")).code == 0
    assert entries(find_client("cursor")) == []
