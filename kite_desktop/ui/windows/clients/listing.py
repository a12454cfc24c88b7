"""Every known client, installed ones first, and the settings to copy for any other."""

import asyncio

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from kite_desktop.base.slices import in_slices
from kite_desktop.core import Core
from kite_desktop.desktop import clients
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.clients.first_call import FirstCall
from kite_desktop.ui.windows.clients.no_assistant import no_assistant_card
from kite_desktop.ui.windows.clients.row import ClientRow, ClientStatus
from kite_desktop.ui.windows.controls import (
    action,
    beside,
    check_box,
    copy,
    explained,
    group,
    rule,
    section,
    tab_in_reading_order,
)
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine, discard
from kite_desktop.ui.windows.wording import WHAT_IT_SEES

_SNIPPET_LINES = 12


class ClientList(View):
    def __init__(self, core: Core, profile: str) -> None:
        super().__init__(core)
        self._profile = profile
        self._read_only = check_box("Connect as read-only", self._pass_on_choice)
        self._loading, self._copying = StatusLine(), StatusLine()
        self._none_found = no_assistant_card(core, self.refresh)
        self._first_call = FirstCall(core, profile)
        self._installed = _Shelf()
        self._absent = _Shelf(label("Not found on this computer", "muted"))
        choice = explained(self._read_only, "The assistant can look, but can't propose a trade.")
        parts = (
            label(WHAT_IT_SEES),
            choice,
            self._loading,
            self._none_found,
            self._installed,
            self._first_call,
            self._absent,
            self._build_other(),
        )
        self.setLayout(column(*parts, spacing=12))
        for part in (self._none_found, self._installed, self._absent):
            part.hide()

    def choose_profile(self, profile: str) -> None:
        if profile != self._profile:
            self._profile = profile
            self._first_call.choose_profile(profile)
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
        statuses = await asyncio.to_thread(_read_statuses)
        for shelf, is_installed in ((self._installed, True), (self._absent, False)):
            await shelf.hold([it for it in statuses if it.is_installed == is_installed])
            self._pass_on_choice()  # in the same turn, before a new row can be clicked
        self._none_found.setHidden(bool(self._installed.rows))
        tab_in_reading_order(self)

    def _pass_on_choice(self) -> None:
        read_only = self._read_only.isChecked()
        for row in (*self._installed.rows, *self._absent.rows):
            row.choose(self._profile, read_only)
        self._snippet.setPlainText(clients.snippet(self._profile, read_only))
        self._copying.say()

    def _copy(self) -> None:
        copy(self._snippet.toPlainText())
        self._copying.say(
            "Copied. Once it is in, quit that client completely and reopen it.", "good"
        )


class _Shelf(QWidget):
    """A card with a row for each of some clients. With none, it is hidden."""

    def __init__(self, *title: QWidget) -> None:
        super().__init__()
        self.rows: list[ClientRow] = []
        self._list = group()
        self._holder = column(self._list)
        self.setLayout(column(*title, section(self._holder), spacing=6))

    async def hold(self, statuses: list[ClientStatus]) -> None:
        if [row.client.id for row in self.rows] != [it.client.id for it in statuses]:
            rows = [ClientRow(it) async for it in in_slices(statuses)]
            await asyncio.sleep(0)
            self.rows = rows
            discard(self._list)
            ruled = [part for row in self.rows[1:] for part in (rule(), row)]
            self._list = group(*self.rows[:1], *ruled, spacing=10)
            self._holder.addWidget(self._list)
        for row, client_status in zip(self.rows, statuses, strict=True):
            row.show_client_status(client_status)
        self.setVisible(bool(statuses))


def _read_statuses() -> list[ClientStatus]:
    return list(map(ClientStatus.read, clients.known_clients()))
