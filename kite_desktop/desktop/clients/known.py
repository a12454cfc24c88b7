"""The MCP clients whose config files we can edit, and where each keeps its own."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.desktop.clients.json_syntax import JsonSyntax
from kite_desktop.desktop.clients.server_config import LaunchKeys
from kite_desktop.desktop.clients.syntax import Syntax
from kite_desktop.desktop.clients.toml_syntax import TomlSyntax
from kite_desktop.desktop.machine import Machine

# Longer than a person has to approve an order.
_TIMEOUT_SECONDS = 180
_TIMEOUT_MS = _TIMEOUT_SECONDS * 1000

_JSON = JsonSyntax()
_JSONC = JsonSyntax(comments=True, trailing_commas=True)


class ConfigLocation(NamedTuple):
    """Where one version of a client keeps its config, and a folder that shows it has been run."""

    config: Path
    folder: Path


@dataclass(frozen=True)
class Client:
    """An MCP client, and how its config is found and written."""

    id: str
    title: str
    locations: tuple[ConfigLocation, ...]
    """The newest version's first."""
    syntax: Syntax = _JSON
    servers_key: str = "mcpServers"
    launch_keys: LaunchKeys = field(default_factory=LaunchKeys)
    defaults: Mapping[str, object] = field(default_factory=dict, hash=False)
    """Further settings for our entry. A value that the user has changed is kept."""

    @property
    def installed(self) -> bool:
        """Whether it has left files behind, as it does when first run."""
        return any(os.path.exists(path) for location in self.locations for path in location)

    @property
    def config_path(self) -> Path:
        """The config file to edit.

        An existing file comes first: a new one could hide it, and the servers in it.
        """
        existing = [location for location in self.locations if os.path.exists(location.config)]
        expected = [location for location in self.locations if os.path.exists(location.folder)]
        return (existing or expected or self.locations)[0].config


def known_clients(machine: Machine | None = None) -> list[Client]:
    machine = machine or Machine()
    home, vscode = machine.home, machine.app_data / "Code" / "User"
    return [
        Client("claude-desktop", "Claude Desktop", _claude_desktop(machine)),
        Client(
            "claude-code",
            "Claude Code",
            _claude_code(machine),
            defaults={"type": "stdio", "timeout": _TIMEOUT_MS},
        ),
        Client("cursor", "Cursor", _inside(home / ".cursor", "mcp.json"), _JSONC),
        Client(
            "vscode",
            "VS Code",
            _inside(vscode, "mcp.json"),
            _JSONC,
            servers_key="servers",
            defaults={"type": "stdio"},
        ),
        Client(
            "windsurf",
            "Windsurf (Devin Desktop)",
            _inside(machine.config_home / "devin", "mcp_config.json")
            + _inside(home / ".codeium" / "windsurf", "mcp_config.json"),
            _JSONC,
        ),
        Client(
            "codex",
            "Codex",
            _inside(machine.location("CODEX_HOME", home / ".codex"), "config.toml"),
            TomlSyntax(),
            servers_key="mcp_servers",
            defaults={"tool_timeout_sec": _TIMEOUT_SECONDS},
        ),
        Client(
            "gemini",
            "Gemini CLI",
            _inside(machine.location("GEMINI_CLI_HOME", home) / ".gemini", "settings.json"),
            JsonSyntax(comments=True),
            defaults={"timeout": _TIMEOUT_MS},
        ),
        Client(
            "opencode",
            "opencode",
            _opencode(machine),
            _JSONC,
            servers_key="mcp",
            launch_keys=LaunchKeys(env="environment", has_args=False),
            defaults={"type": "local", "timeout": _TIMEOUT_MS},
        ),
        Client("cline", "Cline", _cline(machine, vscode), defaults={"timeout": _TIMEOUT_SECONDS}),
        Client(
            "zed",
            "Zed",
            _inside(
                machine.config_home / ("Zed" if machine.platform == "win32" else "zed"),
                "settings.json",
            ),
            _JSONC,
            servers_key="context_servers",
            defaults={"timeout": _TIMEOUT_SECONDS},
        ),
    ]


def find_client(name: str, machine: Machine | None = None) -> Client:
    """The client with this id, in any case and with or without separators.

    Raises InvalidInput, listing the ids.
    """
    clients = known_clients(machine)
    for client in clients:
        if _letters(client.id) == _letters(name):
            return client
    raise InvalidInput(
        f"There is no client named '{plain(name, 40)}'. "
        f"Known clients: {', '.join(client.id for client in clients)}. "
        "For any other, `kite connect` prints the settings to copy."
    )


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _inside(folder: Path, config: str) -> tuple[ConfigLocation, ...]:
    return (ConfigLocation(folder / config, folder),)


def _claude_desktop(machine: Machine) -> tuple[ConfigLocation, ...]:
    config = "claude_desktop_config.json"
    ordinary = _inside(machine.app_data / "Claude", config)
    if machine.platform != "win32":
        return ordinary
    # Windows gives the packaged (MSIX) build a private copy of AppData.
    local = machine.location("LOCALAPPDATA", machine.home / "AppData" / "Local")
    packaged = [
        ConfigLocation(package / "LocalCache" / "Roaming" / "Claude" / config, package)
        for package in sorted(local.glob("Packages/Claude_*"))
    ]
    return (*packaged, *ordinary)


def _claude_code(machine: Machine) -> tuple[ConfigLocation, ...]:
    config = machine.location("CLAUDE_CONFIG_DIR", machine.home) / ".claude.json"
    return (
        ConfigLocation(config, machine.location("CLAUDE_CONFIG_DIR", machine.home / ".claude")),
    )


def _opencode(machine: Machine) -> tuple[ConfigLocation, ...]:
    """It follows Linux's convention on every system."""
    folder = machine.location("XDG_CONFIG_HOME", machine.home / ".config") / "opencode"
    return _inside(folder, "opencode.json") + _inside(folder, "opencode.jsonc")


def _cline(machine: Machine, vscode: Path) -> tuple[ConfigLocation, ...]:
    config = "settings/cline_mcp_settings.json"
    folder = machine.location("CLINE_DIR", machine.home / ".cline")
    data = machine.location("CLINE_DATA_DIR", folder / "data")
    shared = ConfigLocation(machine.location("CLINE_MCP_SETTINGS_PATH", data / config), data)
    return (shared, *_inside(vscode / "globalStorage" / "saoudrizwan.claude-dev", config))
