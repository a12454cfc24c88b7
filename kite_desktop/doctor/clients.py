"""Checks of our entries in MCP clients' config files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.desktop.clients import (
    Client,
    ServerConfig,
    connect,
    disconnect,
    entries,
    known_clients,
)
from kite_desktop.desktop.machine import HOME_VARIABLE
from kite_desktop.doctor.check import Check, OpenPage, Repair
from kite_desktop.home import default_folder

_NONE_CONNECTED = Check(
    "Clients",
    "warning",
    "None of the assistants that Kite Desktop can set up is connected.",
    "Connect one in the Kite Desktop window, or run `kite connect`.",
    (OpenPage("clients"),),
)


def client_configs(folder: Path, profiles: list[str] | None) -> list[Check]:
    """A check of each of our entries in each installed client. It blocks.

    `profiles` is None if they are unknown.
    """
    installed = (client for client in known_clients() if client.installed)
    found = [check for client in installed for check in _config(client, folder, profiles)]
    return found or [_NONE_CONNECTED]


def _config(client: Client, folder: Path, profiles: list[str] | None) -> Iterator[Check]:
    try:
        ours = entries(client)
    except UserError as error:
        yield Check(
            client.title, "failed", str(error), f"Mend that file, and restart {client.title}."
        )
        return
    for entry in ours:
        if Path(entry.env.get(HOME_VARIABLE) or default_folder()) == folder:
            yield _entry(client, entry, profiles)


def _entry(client: Client, entry: ServerConfig, profiles: list[str] | None) -> Check:
    kite, reopen = f"kite --profile {entry.profile}", f"quit and reopen {client.title}."
    if profiles and entry.profile not in profiles:
        remove = partial(disconnect, client, entry.profile)
        return Check(
            client.title,
            "failed",
            f"{entry.name} uses the profile '{entry.profile}', which no longer exists.",
            f"Run `{kite} disconnect {client.id}`.",
            (Repair("Disconnect", remove, f"Now {reopen}"),),
        )
    if not entry.command_exists:
        option = " --read-only" * entry.read_only
        rewrite = partial(connect, client, entry.profile, entry.read_only)
        return Check(
            client.title,
            "failed",
            f"{entry.name} starts {entry.program[0]}, which is gone.",
            f"Run `{kite} connect {client.id}{option}`, then {reopen}",
            (Repair("Update", rewrite, f"Now {reopen}"),),
        )
    return Check(client.title, "ok", f"Set up as {entry.name}{', read-only' * entry.read_only}.")
