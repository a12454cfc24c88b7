import json

import pytest

from kite_desktop.base.errors import InvalidInput
from kite_desktop.desktop.clients import connect, find_client, known_clients
from kite_desktop.desktop.machine import Machine

CLAUDE = "Claude/claude_desktop_config.json"
MSIX = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc"
OLD_CLINE = ".config/Code/User/globalStorage/saoudrizwan.claude-dev"


@pytest.fixture
def client_on(user_home):
    return lambda platform, name, **environ: find_client(
        name, Machine(platform, user_home, environ)
    )


def create(path, content="{}"):
    path.parent.mkdir(parents=True)
    path.write_text(content)
    return path


@pytest.mark.parametrize(
    ("platform", "name", "path"),
    [
        ("linux", "claude-desktop", f".config/{CLAUDE}"),
        ("darwin", "claude-desktop", f"Library/Application Support/{CLAUDE}"),
        ("win32", "claude-desktop", f"AppData/Roaming/{CLAUDE}"),
        ("win32", "claude-code", ".claude.json"),
        ("darwin", "cursor", ".cursor/mcp.json"),
        ("darwin", "vscode", "Library/Application Support/Code/User/mcp.json"),
        ("win32", "vscode", "AppData/Roaming/Code/User/mcp.json"),
        ("darwin", "windsurf", ".config/devin/mcp_config.json"),
        ("win32", "windsurf", "AppData/Roaming/devin/mcp_config.json"),
        ("linux", "codex", ".codex/config.toml"),
        ("linux", "gemini", ".gemini/settings.json"),
        ("win32", "opencode", ".config/opencode/opencode.json"),
        ("linux", "cline", ".cline/data/settings/cline_mcp_settings.json"),
        ("darwin", "zed", ".config/zed/settings.json"),
        ("win32", "zed", "AppData/Roaming/Zed/settings.json"),
    ],
)
def test_default_paths(client_on, user_home, platform, name, path):
    assert client_on(platform, name).config_path == user_home / path


@pytest.mark.parametrize(
    ("platform", "name", "variable", "path"),
    [
        ("linux", "zed", "XDG_CONFIG_HOME", "zed/settings.json"),
        ("win32", "vscode", "APPDATA", "Code/User/mcp.json"),
        ("darwin", "opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"),
        ("linux", "codex", "CODEX_HOME", "config.toml"),
        ("linux", "claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("linux", "cline", "CLINE_DIR", "data/settings/cline_mcp_settings.json"),
    ],
)
def test_moved_folders(client_on, tmp_path, platform, name, variable, path):
    assert client_on(platform, name, **{variable: str(tmp_path)}).config_path == tmp_path / path


@pytest.mark.parametrize(
    ("platform", "name", "folder", "file"),
    [
        ("linux", "windsurf", ".codeium/windsurf", "mcp_config.json"),
        ("linux", "cline", OLD_CLINE, "settings/cline_mcp_settings.json"),
        ("win32", "claude-desktop", MSIX, f"LocalCache/Roaming/{CLAUDE}"),
    ],
)
def test_the_installed_version_decides(client_on, user_home, platform, name, folder, file):
    assert not any(client.installed for client in known_clients(Machine(platform, user_home, {})))
    (user_home / folder).mkdir(parents=True)
    assert client_on(platform, name).installed
    assert client_on(platform, name).config_path == user_home / folder / file


def test_the_packaged_claude_desktop_has_its_own_file(client_on, user_home):
    ordinary = create(user_home / "AppData/Roaming" / CLAUDE)
    others = '{"mcpServers": {"files": {"command": "npx"}}}'
    packaged = create(user_home / MSIX / "LocalCache/Roaming" / CLAUDE, others)
    connect(client_on("win32", "claude-desktop"), "main", read_only=False)
    assert list(json.loads(packaged.read_bytes())["mcpServers"]) == ["files", "kite-main"]
    assert ordinary.read_text() == "{}"


def test_a_new_packaged_file_never_hides_the_one_in_use(client_on, user_home):
    (user_home / MSIX).mkdir(parents=True)
    ordinary = create(user_home / "AppData/Roaming" / CLAUDE)
    assert client_on("win32", "claude-desktop").config_path == ordinary


def test_names_as_people_type_them():
    typed = ["Claude Desktop", "claude_code", "VS Code"]
    assert [find_client(name).id for name in typed] == ["claude-desktop", "claude-code", "vscode"]
    with pytest.raises(
        InvalidInput, match=r"no client named 'claude'.*claude-desktop, claude-code"
    ):
        find_client("claude")
