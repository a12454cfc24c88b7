"""One client: what it is connected to, and connecting, testing and disconnecting it."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Self

from PySide6.QtWidgets import QWidget

from kite_desktop.base.errors import UserError
from kite_desktop.base.text import counted, plain
from kite_desktop.desktop import clients
from kite_desktop.desktop.clients import Client, ServerConfig
from kite_desktop.link.mcp_client import McpClient
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.connection_check import run_with_client
from kite_desktop.ui.windows.controls import action, beside, restyle, tab_in_reading_order
from kite_desktop.ui.windows.status_line import StatusLine, discard


@dataclass(frozen=True)
class ClientStatus:
    """What a client's config holds of ours."""

    client: Client
    is_installed: bool
    entries: tuple[ServerConfig, ...] = ()
    broken: tuple[ServerConfig, ...] = ()  # their command is gone
    fault: str = ""

    @classmethod
    def read(cls, client: Client) -> Self:
        """Read the client's config. It blocks on the disk."""
        try:
            entries = tuple(clients.entries(client))
        except UserError as error:
            return cls(client, client.installed, fault=str(error))
        broken = tuple(entry for entry in entries if not entry.command_exists)
        return cls(client, client.installed, entries, broken)


class ClientRow(QWidget):
    def __init__(self, client_status: ClientStatus) -> None:
        super().__init__()
        self.client = client = client_status.client
        self.status = StatusLine()
        self._client_status = ClientStatus(client, False)
        self._profile, self._read_only = "", False
        self._state = label()
        self._state.setMinimumWidth(1)
        self._button = action("Connect", self._connect)
        self._connections: dict[str, _Connection] = {}  # by profile
        self._list = column(spacing=4)
        title = column(label(client.title, "strong"), self._state, spacing=2)
        self.setLayout(column(beside(title, self._button), self._list, self.status, spacing=4))
        self.show_client_status(client_status)

    def choose(self, profile: str, read_only: bool) -> None:
        """Set the profile and the access that the Connect button would use."""
        self._profile, self._read_only = profile, read_only
        self._offer_connecting()

    def show_client_status(self, client_status: ClientStatus) -> None:
        before, self._client_status = self._client_status, client_status
        self._state.setText(plain(client_status.fault, 1000) or "Not connected")
        restyle(self._state, tone="bad" if client_status.fault else "muted")
        self._state.setHidden(bool(client_status.entries) or not client_status.is_installed)
        if (before.entries, before.broken) != (client_status.entries, client_status.broken):
            while self._connections:
                discard(self._connections.popitem()[1])
            for entry in client_status.entries:
                connection = _Connection(self, entry, is_broken=entry in client_status.broken)
                self._connections[entry.profile] = connection
                self._list.addWidget(connection)
                connection.show()
            tab_in_reading_order(self)
        self._offer_connecting()

    async def remove(self, entry: ServerConfig) -> str:
        await asyncio.to_thread(clients.disconnect, self.client, entry.profile)
        await self._read_again()
        self._button.setFocus()
        return f"Disconnected. {self._restart_advice}"

    def _offer_connecting(self) -> None:
        entry = next(
            (it for it in self._client_status.entries if it.profile == self._profile), None
        )
        verb = "Update" if entry else "Connect"
        self._button.setText(verb)
        self._button.setAccessibleName(f"{verb} {self.client.title}")
        self._button.setVisible(
            not entry or entry.read_only != self._read_only or entry in self._client_status.broken
        )

    def _connect(self) -> None:
        self.status.run(self._add, self._button)

    async def _add(self) -> None:
        profile, was_found = self._profile, self._client_status.is_installed
        await asyncio.to_thread(clients.connect, self.client, profile, self._read_only)
        await self._read_again()
        if connection := self._connections.get(profile):
            connection.test.setFocus()
        if was_found:
            self.status.say(self._restart_advice)
        else:
            absence = f"{self.client.title} was not found, so this waits until you install it."
            self.status.say(absence, "caution")

    async def _read_again(self) -> None:
        self.show_client_status(await asyncio.to_thread(ClientStatus.read, self.client))

    @property
    def _restart_advice(self) -> str:
        return f"Now quit {self.client.title} completely and reopen it."


class _Connection(QWidget):
    def __init__(self, row: ClientRow, entry: ServerConfig, *, is_broken: bool) -> None:
        super().__init__()
        self._row, self._entry = row, entry
        self._status = StatusLine()
        profile = plain(entry.profile, 40)
        which = f"{row.client.title}, {profile}"
        # Not "connected": its settings show only that it could be. A call is the proof.
        text = f"Set up for '{profile}'{', read-only' if entry.read_only else ''}"
        if is_broken:
            text += ", but Kite Desktop has moved since. Update it."
        self.test = action("Test connection", self._try, name=f"Test connection: {which}")
        self._remove = action("Disconnect", self._end, "quiet", name=f"Disconnect {which}")
        state = label(text, tone="bad" if is_broken else "muted")
        self.setLayout(column(beside(state, self.test, self._remove), self._status, spacing=4))

    def _try(self) -> None:
        self._status.run(self._list_tools, self.test, saying="Testing…")

    async def _list_tools(self) -> str:
        entry = self._entry
        tools = await run_with_client(
            entry.argv, "Connection test", entry.env, McpClient.list_tools
        )
        return f"It works: {self._row.client.title} will get {counted(len(tools), 'tool')}."

    def _end(self) -> None:
        self._row.status.run(partial(self._row.remove, self._entry), self._remove)
