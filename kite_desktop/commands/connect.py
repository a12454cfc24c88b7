"""`kite connect` and `kite disconnect`. Each returns its exit code or raises UserError."""

from pathlib import Path

from kite_desktop.accounts.settings import Settings
from kite_desktop.base.errors import UserError
from kite_desktop.base.text import plain
from kite_desktop.desktop import clients
from kite_desktop.desktop.clients import Change, Client, Outcome, ServerConfig
from kite_desktop.home import state_folder
from kite_desktop.link.dial import NotRunning, ask_running_tray


def connect(client: str | None, profile: str | None, read_only: bool) -> int:
    """Add Kite Desktop to a client's config.

    With no client, lists them all and prints the settings for any other.
    """
    profile = _resolve(profile)
    if client is None:
        _list_clients(profile, read_only)
        return 0
    chosen = clients.find_client(client)
    installed = chosen.installed
    change = clients.connect(chosen, profile, read_only)
    state = {
        Outcome.ADDED: "is now set up",
        Outcome.UPDATED: "was updated, and is set up",
        Outcome.UNCHANGED: "is already set up",
    }[change.outcome]
    access = ", read-only" if read_only else ""
    print(f"{chosen.title} {state} for the '{profile}' profile{access}.")
    _print_files(change)
    if not installed:
        print(f"{chosen.title} doesn't seem to have been run on this computer yet.")
    print(f"Quit {chosen.title} completely and reopen it.")
    return 0


def disconnect(client: str, profile: str | None) -> int:
    chosen = clients.find_client(client)
    connected = [entry.profile for entry in clients.entries(chosen)]
    # An entry can outlive its profile, and must still be removable.
    if profile is None or profile not in connected:
        profile = _resolve(profile)
    change = clients.disconnect(chosen, profile)
    if change.outcome is Outcome.UNCHANGED:
        print(f"{chosen.title} isn't connected to the '{profile}' profile.")
        for other in map(plain, connected):
            print(f"To disconnect '{other}': kite --profile {other} disconnect {chosen.id}")
        return 0
    print(f"{chosen.title} is disconnected from the '{profile}' profile.")
    _print_files(change)
    print(f"Quit {chosen.title} completely and reopen it.")
    return 0


def _resolve(profile: str | None) -> str:
    """A running tray knows best: KITE_API_ROOT may be in its environment and not in ours."""
    try:
        return str(ask_running_tray(state_folder(), "status", profile)["status"]["profile"])
    except NotRunning:
        return Settings.load(Path(state_folder())).resolve_profile(profile)


def _list_clients(profile: str, read_only: bool) -> None:
    known = clients.known_clients()
    id_width = max(len(client.id) for client in known)
    title_width = max(len(client.title) for client in known)
    for client in known:
        print(f"{client.id:{id_width}}  {client.title:{title_width}}  {_state(client)}")
    print("\nTo connect one of these: kite connect CLIENT")
    print("For any other, add this to its MCP settings:\n")
    print(clients.snippet(profile, read_only))
    print("\nThen quit the client completely and reopen it.")


def _state(client: Client) -> str:
    try:
        entries = clients.entries(client)
    except UserError as error:
        return str(error)
    if entries:
        return f"connected: {', '.join(map(_describe, entries))}"
    return "not connected" if client.installed else "not found"


def _describe(entry: ServerConfig) -> str:
    access = " (read-only)" if entry.read_only else ""
    fault = "" if entry.command_exists else " (its command is gone: connect again)"
    return plain(entry.profile) + access + fault


def _print_files(change: Change) -> None:
    print(f"  Config: {change.path}")
    if change.backup:
        print(f"  Backup: {change.backup}")
