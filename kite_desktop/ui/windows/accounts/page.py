"""Every profile and its login."""

import asyncio
from collections.abc import Callable
from functools import partial

from kite_desktop.accounts.settings import PRACTICE
from kite_desktop.core import Core
from kite_desktop.ui.widgets import column
from kite_desktop.ui.windows.accounts.card import AccountCard
from kite_desktop.ui.windows.controls import action, tab_in_reading_order
from kite_desktop.ui.windows.keyring_notice import KeyringNotice
from kite_desktop.ui.windows.page import Page, heading
from kite_desktop.ui.windows.status_line import StatusLine, discard


class AccountsPage(Page):
    def __init__(self, core: Core, on_add: Callable[[str], None]) -> None:
        super().__init__(core)
        self._on_add = on_add
        self._cards: dict[str, AccountCard] = {}
        self._list = column(spacing=12)
        self._status = StatusLine()
        add = action("Add a Kite account", self._add)
        purpose = "Kite asks for a fresh login each day. It lasts until 06:00 IST."
        self.lay_out(
            heading("Accounts", purpose, add), KeyringNotice(core), self._status, self._list
        )
        add.setVisible(not core.profiles.is_fixed)
        self.refresh_on(core.profiles.changed)
        self.refresh()  # so that showing the page does not also have to build its cards

    def select_profile(self, profile: str) -> None:
        self.refresh()
        card = self._cards[profile]
        if profile == PRACTICE:
            self._list.removeWidget(card)
            self._list.insertWidget(0, card)
            tab_in_reading_order(self)
        card.take_focus()

    def refresh(self) -> None:
        names = self.core.profiles.names
        for name in self._cards.keys() - names:
            discard(self._cards.pop(name))
        for position, name in enumerate(names):
            if name not in self._cards:
                self._cards[name] = AccountCard(self.core, name, self._remove, self._on_add)
                self._list.insertWidget(position, self._cards[name])
                self._cards[name].show()  # now, or a window that is opening would take its focus
                tab_in_reading_order(self)

    def _add(self) -> None:
        self._on_add("")

    def _remove(self, profile: str) -> None:
        # Here and not on its card, which goes before the work ends.
        self._status.run(partial(self._erase, profile), self._cards[profile], saying="Removing…")

    async def _erase(self, profile: str) -> str:
        await asyncio.shield(self.core.profiles.remove(profile))
        return f"Removed '{profile}'. If a client was connected to it, disconnect it under Clients."
