"""Every known client, installed ones first, and the settings to copy for any other."""

import asyncio

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from kite_desktop.core import Core
from kite_desktop.desktop import clients
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.clients.row import ClientRow, ClientStatus
from kite_desktop.ui.windows.controls import (
    action,
    beside,
    check_box,
    copy,
    explained,
    rule,
    section,
    tab_in_reading_order,
)
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine

_SNIPPET_LINES = 12


class ClientList(View):
    def __init__(self, core: Core, profile: str) -> None:
        super().__init__(core)
        self._profile = profile
        self._rows: dict[str, ClientRow] = {}
        self._read_only = check_box("Connect as read-only", self._pass_on_choice)
        self._loading, self._copying = StatusLine(), StatusLine()
        self._list = column(spacing=10)
        choice = explained(self._read_only, "The assistant can look, but can't propose a trade.")
        parts = (choice, self._loading, section(self._list), self._build_other())
        self.setLayout(column(*parts, spacing=12))

    def choose_profile(self, profile: str) -> None:
        if profile != self._profile:
            self._profile = profile
            self._pass_on_choice()

    def refresh(self) -> None:
        self._loading.run(self._load)

    def _build_other(self) -> QFrame:
        self._snippet = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._snippet.setAccessibleName("Settings for another client")
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self._snippet.setFont(family)
        self._snippet.setFixedHeight(self.fontMetrics().lineSpacing() * _SNIPPET_LINES)
        text = column(
            label("Any other client", "strong"),
            label("Add this to its MCP settings.", "muted"),
            spacing=2,
        )
        button = action("Copy", self._copy, name="Copy the settings for another client")
        return section(beside(text, button), self._copying, self._snippet)

    async def _load(self) -> None:
        for client_status in await asyncio.to_thread(_read_statuses):
            if row := self._rows.get(client_status.client.id):
                row.show_client_status(client_status)
                continue
            if self._rows:
                self._list.addWidget(rule())
            self._rows[client_status.client.id] = row = ClientRow(client_status)
            self._list.addWidget(row)
        self._pass_on_choice()
        tab_in_reading_order(self)

    def _pass_on_choice(self) -> None:
        read_only = self._read_only.isChecked()
        for row in self._rows.values():
            row.choose(self._profile, read_only)
        self._snippet.setPlainText(clients.snippet(self._profile, read_only))
        self._copying.say()

    def _copy(self) -> None:
        copy(self._snippet.toPlainText())
        self._copying.say(
            "Copied. Once it is in, quit that client completely and reopen it.", "good"
        )


def _read_statuses() -> list[ClientStatus]:
    statuses = map(ClientStatus.read, clients.known_clients())
    return sorted(statuses, key=lambda client_status: not client_status.is_installed)
