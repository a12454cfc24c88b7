"""Setting the daily loss limit, and choosing exits only. What can't be undone is asked twice."""

import asyncio
from datetime import datetime
from decimal import Decimal
from functools import partial

from PySide6.QtWidgets import QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.policy import LIMIT_NAMES, end_of_day, hour_after
from kite_desktop.base.errors import InvalidInput
from kite_desktop.trading.proposals.tighten import warning_if_reached
from kite_desktop.ui.widgets import STRETCH, column, label, panel, row
from kite_desktop.ui.windows.amounts import read_amount, write_amount
from kite_desktop.ui.windows.controls import action, beside, field, labelled, section
from kite_desktop.ui.windows.status_line import StatusLine
from kite_desktop.ui.windows.wording import SAVING

_ABOUT = (
    "Once today's loss on intraday and F&O positions reaches the limit, only cancellations, exits "
    "and stops pass until 06:00 IST. It closes nothing, and binds this app alone, not Kite's own."
)


async def vet_loss_limit(account: Account, limit: Decimal) -> str | None:
    """A warning if today's loss has already reached it. Raises InvalidInput."""
    if limit == 0:
        raise InvalidInput("The daily loss limit must be above 0. Leave it blank for none.")
    return await warning_if_reached(account, limit) if account.session.login else None


class LossLimitForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._account: Account | None = None
        self._unconfirmed: dict[str, Decimal | datetime] = {}
        self._state, self._saving = label(role="warning"), StatusLine()
        self._limit = field(LIMIT_NAMES["max_daily_loss"], self._save, "No limit")
        self._limit.textEdited.connect(self._note_edit)
        self._save_button = action("Save limit", self._save)
        self._hour = action("For an hour", self._choose_hour, name="Exits only for an hour")
        self._day = action("For the day", self._choose_day, name="Exits only for the day")
        self._question = label(tone="caution")
        self._keep = action("Not now", self._withdraw)
        confirm = action("Allow only exits", self._confirm, "primary", tone="bad")
        self._asking = panel(beside(self._question, self._keep, confirm), "caution", (12, 8))
        now = column(label("Exits only, from now", "strong"), row(self._hour, self._day), spacing=4)
        controls = row(labelled(self._limit, self._save_button), STRETCH, now, spacing=12)
        about = label("Loss limit", "heading"), label(_ABOUT, "muted")
        self.setLayout(column(section(*about, self._state, controls, self._asking, self._saving)))
        self._asking.hide()
        self._state.hide()

    def show_account(self, account: Account) -> None:
        store, is_another = account.policy_store, account is not self._account
        self._account = account
        if is_another:
            self._saving.cancel()
            self._saving.say()
            self._withdraw()
        if is_another or not self._limit.isModified():
            self._limit.setText(write_amount(store.policy.max_daily_loss))
        state = store.exits_only
        self._state.setText(f"{state} It can't be lifted sooner." if state else "")
        self._state.setVisible(bool(state))
        for button in (self._hour, self._day):
            button.setEnabled(not state or state.until < end_of_day(account.clock.now()))

    def _note_edit(self) -> None:
        self._withdraw()
        self._saving.say("Not saved yet.", "caution")

    def _save(self) -> None:
        self._saving.run(self._save_limit, self._save_button, saying=SAVING)

    async def _save_limit(self) -> str:
        assert self._account
        limit = read_amount(self._limit.text(), self._limit.accessibleName())
        if limit is not None and (warning := await vet_loss_limit(self._account, limit)):
            self._ask(warning, max_daily_loss=limit)
            return ""
        return await self._change(max_daily_loss=limit)

    def _choose_hour(self) -> None:
        assert self._account
        self._ask_until(hour_after(self._account.clock.now()))

    def _choose_day(self) -> None:
        assert self._account
        self._ask_until(end_of_day(self._account.clock.now()))

    def _ask_until(self, until: datetime) -> None:
        question = f"Allow only exits until {until:%H:%M} IST? That can't be undone."
        self._ask(question, exits_only_until=until)

    def _ask(self, question: str, **changes: Decimal | datetime) -> None:
        self._unconfirmed = changes
        self._question.setText(question)
        self._asking.show()

    def _withdraw(self) -> None:
        self._unconfirmed = {}
        self._asking.hide()

    def _confirm(self) -> None:
        self._saving.run(partial(self._change, **self._unconfirmed), saying=SAVING)
        self._withdraw()

    async def _change(self, **changes: object) -> str:
        assert self._account
        await asyncio.shield(self._account.policy_store.change(**changes))
        if "max_daily_loss" in changes:
            self._limit.setModified(False)
        self.show_account(self._account)
        return "Saved."
