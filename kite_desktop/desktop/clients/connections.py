"""Adding, updating, reading and removing our entries in a client's config."""

import json
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.desktop.clients.config_file import ConfigFile
from kite_desktop.desktop.clients.known import Client
from kite_desktop.desktop.clients.server_config import LaunchKeys, ServerConfig, entry_name
from kite_desktop.desktop.machine import HOME_VARIABLE


class Outcome(Enum):
    ADDED = auto()
    UPDATED = auto()
    REMOVED = auto()
    UNCHANGED = auto()


@dataclass(frozen=True)
class Change:
    """What connecting or disconnecting did to a config file."""

    outcome: Outcome
    path: Path
    backup: Path | None = None


def entries(client: Client) -> list[ServerConfig]:
    """Our entries in the client's config, for every profile."""
    servers = ConfigFile(client.config_path, client.syntax).table((client.servers_key,))
    found = (ServerConfig.recognise(*each, client.launch_keys) for each in servers.items())
    return [entry for entry in found if entry]


def connect(client: Client, profile: str, read_only: bool) -> Change:
    """Add the profile's entry, or point it at this installation and keep what the user added."""
    config, keys, earlier = _open(client, profile)
    entry = ServerConfig.create(profile, read_only, replacing=earlier)
    launch = client.launch_keys
    if earlier is None:
        config.put(keys, {**entry.launch_settings(launch), **client.defaults})
        return _save(client, config, Outcome.ADDED)

    for key, value in launch.command(entry.argv).items():
        config.put((*keys, key), value)
    if home := entry.env.get(HOME_VARIABLE):
        config.put((*keys, launch.env, HOME_VARIABLE), home)
    elif HOME_VARIABLE in earlier.env:
        config.remove((*keys, launch.env, HOME_VARIABLE))
    for key, value in client.defaults.items():
        if key not in config.table(keys):
            config.put((*keys, key), value)
    return _save(client, config, Outcome.UPDATED)


def disconnect(client: Client, profile: str) -> Change:
    """Remove the profile's entry. The profile need not exist any more."""
    config, keys, _ = _open(client, profile)
    config.remove(keys)
    return _save(client, config, Outcome.REMOVED)


def snippet(profile: str, read_only: bool) -> str:
    """The entry in the JSON form that most clients take."""
    entry = ServerConfig.create(profile, read_only)
    servers = {entry.name: entry.launch_settings(LaunchKeys())}
    return json.dumps({"mcpServers": servers}, indent=2, ensure_ascii=False)


def _open(client: Client, profile: str) -> tuple[ConfigFile, tuple[str, str], ServerConfig | None]:
    """The config, the way to the profile's entry in it, and that entry if it is there."""
    config, name = ConfigFile(client.config_path, client.syntax), entry_name(profile)
    servers = config.table((client.servers_key,))
    entry = ServerConfig.recognise(name, servers.get(name), client.launch_keys)
    if name in servers and entry is None:
        raise UserError(
            f"{client.config_path} has a server named '{name}' that Kite Desktop didn't add. "
            "It was left as it is: rename or remove it, and try again."
        )
    return config, (client.servers_key, name), entry


def _save(client: Client, config: ConfigFile, outcome: Outcome) -> Change:
    if not config.changed:
        return Change(Outcome.UNCHANGED, client.config_path)
    return Change(outcome, client.config_path, backup=config.save())
