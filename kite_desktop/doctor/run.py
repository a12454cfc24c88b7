"""Which checks run, with a tray and without one."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from kite_desktop.accounts.settings import Settings
from kite_desktop.accounts.vault import system_keyring
from kite_desktop.base.errors import UserError
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.doctor import computer
from kite_desktop.doctor.check import Check
from kite_desktop.doctor.clients import client_configs
from kite_desktop.home import state_folder

if TYPE_CHECKING:
    from kite_desktop.accounts.account import Account
    from kite_desktop.core import Core


async def checks(core: "Core", account: "Account") -> list[Check]:
    """All that the running app can check. Those that need a login are left out without one."""
    from kite_desktop.doctor import kite, records  # `kite doctor` alone has no use for httpx

    await account.restored()
    socket, at_kite, refusal, journal, clients = await asyncio.gather(
        asyncio.to_thread(computer.socket, core.folder),
        kite.checks(account),
        records.address_refusal(core.trading, account),
        records.journal(core.trading),
        asyncio.to_thread(client_configs, core.folder, core.profiles.names),
    )
    return [
        computer.tray(core.frontend.has_display),
        socket,
        _SPARED_KEYRING
        if core.profiles.is_fixed
        else computer.keyring(core.vault.in_keyring, account.keyring_fault),
        computer.callback_port(core.settings.callback_port, core.logins.loopback.is_listening),
        *at_kite,
        records.catalog(account),
        *refusal,
        journal,
        *clients,
    ]


def checks_without_tray() -> list[dict[str, str]]:
    """Blocks. Reads no secret, so it never brings up an unlock prompt."""
    folder = Path(state_folder())
    found = [
        _SPARED_KEYRING if local_kite_variables() else computer.keyring(bool(system_keyring()))
    ]
    try:
        settings = Settings.load(folder)
    except UserError as error:
        remedy = "Kite Desktop won't start until that file is mended or removed."
        found += [Check("Settings", "failed", str(error), remedy), *client_configs(folder, None)]
    else:
        found += [
            computer.callback_port(settings.callback_port, is_ours=False),
            *client_configs(folder, settings.profile_names),
        ]
    return [asdict(check) for check in found]


_SPARED_KEYRING = Check("Keyring", "ok", "Not used while KITE_API_ROOT is set.")
