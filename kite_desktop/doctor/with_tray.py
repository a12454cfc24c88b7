"""The checks that the running tray makes of itself and of one profile."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kite_desktop import __version__
from kite_desktop.accounts.account import Account
from kite_desktop.accounts.callback_server import CallbackServer
from kite_desktop.accounts.profiles import Profiles
from kite_desktop.accounts.vault import Vault
from kite_desktop.base.frontend import Frontend
from kite_desktop.doctor import computer, kite, records
from kite_desktop.doctor.assumptions.monitor import AssumptionMonitor
from kite_desktop.doctor.check import Check
from kite_desktop.trading.service import Trading


@dataclass(frozen=True)
class Doctor:
    """The checks, with the parts of the running app that they examine."""

    folder: Path
    frontend: Frontend
    vault: Vault
    callback_server: CallbackServer
    profiles: Profiles
    trading: Trading
    assumptions: AssumptionMonitor

    async def examine(self, account: Account) -> list[Check]:
        """Run every check. Those that need a login are left out without one."""
        # Seldom wanted, and it would add every config's parser to the tray's start.
        from kite_desktop.doctor.clients import client_configs

        await account.restored()
        socket, at_kite, refusal, journal, on_path, clients = await asyncio.gather(
            asyncio.to_thread(computer.socket, self.folder),
            kite.checks(account, self.assumptions),
            records.address_refusal(self.trading, account),
            records.journal(self.trading, self.folder),
            asyncio.to_thread(computer.other_kite_on_path),
            asyncio.to_thread(client_configs, self.folder, self.profiles.names),
        )
        return [
            computer.tray(self.frontend.has_display),
            socket,
            computer.KEYRING_UNUSED
            if self.profiles.is_fixed
            else computer.keyring(self.vault.in_keyring, account.keyring_fault),
            computer.callback_port(self.callback_server.port, self.callback_server.is_listening),
            *at_kite,
            records.catalog(account),
            *refusal,
            journal,
            *on_path,
            *clients,
        ]

    def for_bug_report(self, account: Account) -> dict[str, Any]:
        """The tray's part of a bug report, as of the latest examination."""
        outcome = self.assumptions.latest.get(account.name)
        return {"version": __version__, "kite": outcome and outcome.for_bug_report()}
