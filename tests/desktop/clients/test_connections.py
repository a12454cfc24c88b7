import json
import os
import sys
import tomllib

import pytest

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import kite_command
from kite_desktop.desktop.clients import (
    Outcome,
    config_file,
    connect,
    disconnect,
    entries,
    find_client,
    snippet,
)

COMMAND, *ARGS = [*kite_command(), "--profile", "main", "mcp"]
READ_ONLY = ["--read-only", "--wait-for-login"]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and modes")


def having(name, content):
    client = find_client(name)
    client.config_path.parent.mkdir(parents=True, exist_ok=True)
    client.config_path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return client


def having_server(server):
    return having("cline", json.dumps({"mcpServers": {"kite-main": server}}, indent=2))


def saved(client):
    parse = tomllib.loads if client.id == "codex" else json.loads
    return parse(client.config_path.read_text("utf-8-sig"))


@pytest.mark.parametrize(
    ("name", "key", "extra"),
    [
        ("claude-desktop", "mcpServers", {}),
        ("claude-code", "mcpServers", {"type": "stdio", "timeout": 180_000}),
        ("cursor", "mcpServers", {}),
        ("vscode", "servers", {"type": "stdio"}),
        ("windsurf", "mcpServers", {}),
        ("codex", "mcp_servers", {"tool_timeout_sec": 180}),
        ("gemini", "mcpServers", {"timeout": 180_000}),
        ("cline", "mcpServers", {"timeout": 180}),
        ("zed", "context_servers", {"timeout": 180}),
    ],
)
def test_every_client_from_no_file_and_back(name, key, extra):
    client = find_client(name)
    assert disconnect(client, "main").outcome is Outcome.UNCHANGED
    assert not client.config_path.exists()

    added = connect(client, "main", read_only=False)
    assert (added.outcome, added.backup) == (Outcome.ADDED, None)
    assert saved(client) == {key: {"kite-main": {"command": COMMAND, "args": ARGS, **extra}}}
    assert os.path.isabs(COMMAND)

    written = client.config_path.stat()
    assert connect(client, "main", read_only=False).outcome is Outcome.UNCHANGED
    assert client.config_path.stat().st_ino == written.st_ino

    connect(client, "huf", read_only=True)
    main, huf = entries(client)
    assert (main.argv, main.read_only, main.command_exists) == ([COMMAND, *ARGS], False, True)
    assert (huf.profile, huf.read_only, huf.argv[-2:]) == ("huf", True, READ_ONLY)

    assert disconnect(client, "main").outcome is Outcome.REMOVED
    assert entries(client) == [huf]
    disconnect(client, "huf")
    assert not saved(client).get(key)


@pytest.mark.parametrize("name", ["zed", "codex"])
def test_the_entry_follows_the_state_folder(name, tmp_path, monkeypatch):
    client = find_client(name)
    connect(client, "main", read_only=False)
    monkeypatch.chdir(tmp_path)
    for folder in ("पहला 1", "second"):
        monkeypatch.setenv("KITE_DESKTOP_HOME", folder)
        assert connect(client, "main", read_only=False).outcome is Outcome.UPDATED
        assert entries(client)[0].env == {"KITE_DESKTOP_HOME": str(tmp_path.resolve() / folder)}
    monkeypatch.delenv("KITE_DESKTOP_HOME")
    connect(client, "main", read_only=False)
    assert entries(client)[0].env == {}


def test_an_update_mends_the_command_and_keeps_what_the_user_added(tmp_path):
    theirs = {"env": {"EXCLUDED_TOOLS": "alerts"}, "timeout": 500, "autoApprove": ["market"]}
    args = ["--profile", "main", "mcp", "--exclude", "gtt"]
    client = having_server({"command": str(tmp_path / "moved" / "kite"), "args": args, **theirs})
    assert not entries(client)[0].command_exists

    assert connect(client, "main", read_only=True).outcome is Outcome.UPDATED
    args = [*ARGS, *READ_ONLY, "--exclude", "gtt"]
    assert saved(client)["mcpServers"]["kite-main"] == {"command": COMMAND, "args": args, **theirs}
    connect(client, "main", read_only=False)
    assert entries(client)[0].options == ("--exclude", "gtt")


@pytest.mark.parametrize(
    "server",
    [
        {"url": "https://mcp.example/mcp"},
        {"command": "npx", "args": ["mcp-remote", "https://mcp.example/mcp"]},
        {"command": "kite", "args": ["--profile", "main", "mcp"]},
        {"command": COMMAND, "args": ["--profile", "huf", "mcp"]},
        None,
    ],
)
def test_someone_elses_server_is_neither_replaced_nor_removed(server):
    client = having_server(server)
    with pytest.raises(UserError, match="'kite-main' that Kite Desktop didn't add"):
        connect(client, "main", read_only=False)
    with pytest.raises(UserError, match="didn't add"):
        disconnect(client, "main")
    assert entries(client) == []
    assert saved(client) == {"mcpServers": {"kite-main": server}}


def test_another_program_named_kite_is_told_from_another_installation(tmp_path):
    (tmp_path / "kite").touch()
    client = having_server(
        {"command": str(tmp_path / "kite"), "args": ["--profile", "main", "mcp"]}
    )
    assert entries(client) == []
    (tmp_path / "kite-desktop").touch()
    assert len(entries(client)) == 1


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("zed", '{\r\n/* a\r\nb */ "a": 1\r\n"b": 2}', "line 4: Expecting ','"),
        ("zed", "{\n/* never closed\n}", "line 2"),
        ("zed", "{,}", "line 1"),
        ("zed", '{"a":\xa01}', r"line 1: Expecting value, but found '\\xa0'"),
        ("zed", "\n[]", "line 2"),
        ("cursor", '{\n"a": "C:\\Users"}', r"line 2: Invalid \\escape"),
        ("cursor", '{"mcpServers": []}', "'mcpServers' that isn't"),
        ("cursor", '{"mcpServers": {}}'.encode("utf-16"), "isn't saved as UTF-8"),
        ("cursor", "[" * 100_000, "nested too deeply"),
        ("claude-desktop", '{\n// note\n"a": 1}', "line 2: a comment"),
        ("gemini", '{"a": 1,}', "line 1: .*trailing comma"),
        ("codex", 'a = 1\r\nb = 2\r\nc = "open\r\n', "line 3"),
        ("codex", "[t]\na = 1\na = 2", 'line 3: Key "a" already exists'),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_that_cannot_be_used_is_untouched(name, content, fault):
    client = having(name, content)
    before = client.config_path.read_bytes()
    with pytest.raises(UserError, match=fault):
        connect(client, "main", read_only=False)
    assert [file.read_bytes() for file in client.config_path.parent.iterdir()] == [before]


def test_an_entry_that_is_there_twice_is_not_half_removed():
    member = '"kite-main": ' + json.dumps({"command": COMMAND, "args": ARGS})
    client = having("cursor", f'{{"mcpServers": {{{member}, {member}}}}}')
    with pytest.raises(UserError, match="repeats a name"):
        disconnect(client, "main")


@pytest.mark.parametrize("name", ["claude-desktop", "zed", "codex"])
@pytest.mark.parametrize("content", ["", " \r\n", "\ufeff"])
def test_an_empty_file(name, content):
    client = having(name, content)
    connect(client, "main", read_only=False)
    assert list(saved(client)[client.servers_key]) == ["kite-main"]
    disconnect(client, "main")
    assert client.config_path.read_bytes() == content.encode()


@posix_only
def test_a_link_is_followed_and_the_private_backup_stays_out_of_its_target(tmp_path):
    target = tmp_path / "mcp.json"
    target.write_text("{}")
    target.chmod(0o640)
    client = find_client("cursor")
    client.config_path.parent.mkdir()
    client.config_path.symlink_to(target)

    backup = connect(client, "main", read_only=False).backup
    assert client.config_path.is_symlink()
    assert "kite-main" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640
    assert (backup.parent, backup.read_text()) == (client.config_path.parent, "{}")
    assert backup.stat().st_mode & 0o777 == 0o600


def test_nothing_changes_without_a_backup():
    client = having("cursor", "{}")
    client.config_path.with_name("mcp.json.kite-backup").mkdir()
    with pytest.raises(UserError, match="can't be written"):
        connect(client, "main", read_only=False)
    assert saved(client) == {}


def test_a_save_by_the_running_client_is_not_overwritten(monkeypatch):
    client = having("claude-code", "{}")
    write = config_file.write_atomically

    def write_as_the_client_saves(path, content):
        client.config_path.write_text('{"numStartups": 2}')
        write(path, content)

    monkeypatch.setattr(config_file, "write_atomically", write_as_the_client_saves)
    with pytest.raises(UserError, match="Another program"):
        connect(client, "main", read_only=False)
    assert saved(client) == {"numStartups": 2}


def test_the_snippet_is_an_entry_of_ours():
    [entry] = entries(having("claude-desktop", snippet("main", read_only=True)))
    assert entry.argv == [COMMAND, *ARGS, *READ_ONLY]


def test_opencode_has_its_command_in_one_list_and_keeps_what_was_added(home, monkeypatch):
    monkeypatch.setenv("KITE_DESKTOP_HOME", str(home))
    others = '{"mcp": {"docs": {"type": "remote", "url": "http://127.0.0.1:1"}}}'
    client = having("opencode", others)
    connect(client, "main", read_only=False)
    settings = saved(client)
    assert settings["mcp"]["kite-main"] == {
        "type": "local",
        "command": [COMMAND, *ARGS],
        "environment": {"KITE_DESKTOP_HOME": str(home)},
        "timeout": 180_000,
    }

    settings["mcp"]["kite-main"]["command"] += ["--max-reply", "40000"]
    having("opencode", json.dumps(settings))
    assert connect(client, "main", read_only=True).outcome is Outcome.UPDATED
    (entry,) = entries(client)
    assert entry.argv == [COMMAND, *ARGS, *READ_ONLY, "--max-reply", "40000"]
    assert entry.env == {"KITE_DESKTOP_HOME": str(home)}

    disconnect(client, "main")
    assert saved(client) == json.loads(others)
