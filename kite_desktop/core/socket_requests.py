"""The tray's answer to each greeting on its socket. `link.protocol` describes them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from kite_desktop import __version__
from kite_desktop.accounts.account import Account
from kite_desktop.accounts.login import LoginLink
from kite_desktop.accounts.profiles import Profiles
from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.accounts.status import describe
from kite_desktop.accounts.vault import Vault
from kite_desktop.base.errors import UserError
from kite_desktop.base.frontend import Frontend
from kite_desktop.base.redaction import redact
from kite_desktop.base.signals import Signal
from kite_desktop.core.import_requests import serve_import
from kite_desktop.doctor.with_tray import Doctor
from kite_desktop.history.service import History
from kite_desktop.link.connection import Connection
from kite_desktop.link.protocol import (
    EXIT_NOT_LOGGED_IN,
    EXIT_USAGE,
    exit_code_for,
)
from kite_desktop.server.call import Client
from kite_desktop.server.mcp_server import McpServer
from kite_desktop.trading.service import Trading


class Greeting(BaseModel):
    """The first line of a connection: what the command asks for."""

    model_config = ConfigDict(strict=True)

    ask: Literal["mcp", "status", "login", "logout", "doctor", "import", "show", "quit"]
    profile: str | None = None
    read_only: bool = False
    exclude: list[str] = []
    wait_for_login: bool = False
    max_reply: NonNegativeInt | None = None
    practice: bool = False
    background: bool = False
    has_display: bool = False
    files: list[str] = []
    undo: int | None = None


@dataclass(frozen=True)
class SocketRequests:
    """The handler of the tray's socket, with the parts of the app that a greeting can reach."""

    frontend: Frontend
    vault: Vault
    profiles: Profiles
    trading: Trading
    mcp_server: McpServer
    doctor: Doctor
    history: History
    log_in: Callable[[Account], Awaitable[LoginLink | None]]
    show_requested: Signal[[str | None]]
    quit_requested: Signal[[]]

    async def serve(self, fields: dict[str, Any], connection: Connection) -> None:
        try:
            greeting = Greeting.model_validate(fields)
        except ValidationError:
            await connection.refuse("Kite Desktop did not understand that request.", EXIT_USAGE)
            return
        try:
            await self._answer(greeting, connection)
        except UserError as error:
            await connection.refuse(redact(str(error)), exit_code_for(error))

    async def _answer(self, greeting: Greeting, connection: Connection) -> None:
        if greeting.ask == "show":
            await self._show(greeting, connection)
            return
        if greeting.ask == "quit":
            await connection.answer()
            self.quit_requested.emit()
            return
        if greeting.files and not greeting.profile and self.profiles.default == PRACTICE:
            # Real trades must not join the practice account's made-up ones unasked.
            await self.profiles.add_without_keys(self.profiles.unused_name)
        account = await self.profiles.open(greeting.profile)
        await account.restored()
        match greeting.ask:
            case "mcp":
                await self._serve_mcp(account, greeting, connection)
            case "login":
                await self._log_in(account, connection)
            case "logout":
                await account.current_login()  # or an unused account would log itself in afterwards
                await account.session.log_out()
                await connection.answer(status=self._status(account))
            case "status":
                if self.profiles.is_fixed:  # only Kite can say whether KITE_ACCESS_TOKEN works
                    await account.current_login()
                await connection.answer(status=self._status(account))
            case "import":
                await serve_import(self.history, account, greeting.files, greeting.undo, connection)
            case "doctor":
                checks = [check.as_json() for check in await self.doctor.examine(account)]
                await connection.answer(checks=checks, report=self.doctor.for_bug_report(account))

    async def _serve_mcp(
        self, account: Account, greeting: Greeting, connection: Connection
    ) -> None:
        excluded = self.mcp_server.toolbox.exclusions(greeting.exclude)
        client = Client(account.name, greeting.read_only, excluded, greeting.max_reply)
        is_read_only = greeting.read_only or account.policy_store.policy.read_only
        if is_read_only and not greeting.wait_for_login and not await account.current_login():
            account.prompt_for_login()
            advice = (
                f"Profile '{account.name}' is not logged in. Run `kite login`, then start it again."
            )
            await connection.refuse(advice, EXIT_NOT_LOGGED_IN)
            return
        await connection.answer(profile=account.name)
        await self.mcp_server.serve(client, connection)

    async def _log_in(self, account: Account, connection: Connection) -> None:
        link = await self.log_in(account)
        await connection.answer(url=link.url if link else None)
        if link:
            # The link outlives a command that hangs up: its page may still be open in the browser.
            waits = finished, _ = (
                asyncio.ensure_future(link.finished()),
                asyncio.ensure_future(connection.wait_closed()),
            )
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                if not finished.done():
                    return
                finished.result()
            finally:
                for wait in waits:
                    wait.cancel()
        await connection.answer(status=self._status(account))

    async def _show(self, greeting: Greeting, connection: Connection) -> None:
        steps_aside = greeting.has_display and not self.frontend.has_display
        await connection.answer(stepping_aside=steps_aside)
        if steps_aside:
            self.quit_requested.emit()
        elif not greeting.background:
            self.show_requested.emit(PRACTICE if greeting.practice else None)

    def _status(self, account: Account) -> dict[str, Any]:
        pending = [it for it in self.trading.gate.pending if it.account is account]
        return describe(account) | {
            "pending_approvals": len(pending),
            "has_no_app": account.has_no_app,
            "secrets": "keyring" if self.vault.in_keyring else "memory",
            "version": __version__,
        }
