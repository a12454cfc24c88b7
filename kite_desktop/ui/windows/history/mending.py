"""The securities whose lots don't add up, and the corrections that mend them."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from kite_desktop.accounts.account import Account
from kite_desktop.history.service import History
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.controls import action, beside, restyle, section
from kite_desktop.ui.windows.history.correction_form import CorrectionForm
from kite_desktop.ui.windows.history.rows import ActionRow, Rows
from kite_desktop.ui.windows.history.summary import Summary
from kite_desktop.ui.windows.status_line import StatusLine

_AT_A_TIME = 8
_UNCHECKED = (
    "To check your lots, import tradebooks up to today, then log in or import a holdings statement."
)
_HOW = "Import earlier tradebooks first. Bonuses, splits and allotments are in none, so add those."


class MendingPanel(QWidget):
    def __init__(self, history: History, open_account: Callable[[], Awaitable[Account]]) -> None:
        super().__init__()
        self._history = history
        self._open_account = open_account
        self._summary: Summary | None = None
        self._most = _AT_A_TIME
        self._verdict, self._status = label(), StatusLine()
        self._faults, self._corrections = Rows(0), Rows(0)
        self._form = CorrectionForm(self._add)
        top = beside(label("Lots", "heading"), action("Add a correction", self._start_blank))
        parts = (top, self._verdict, self._form, self._status, self._faults, self._corrections)
        self.setLayout(column(section(*parts)))

    def show_summary(self, summary: Summary) -> None:
        self._summary, faults = summary, summary.faults
        if faults:
            self._verdict.setText(f"These don't add up, so their history is incomplete. {_HOW}")
        elif summary.checked_against:
            self._verdict.setText(f"Every lot matches {summary.checked_against}.")
        else:
            self._verdict.setText(_UNCHECKED)
        restyle(self._verdict, tone="good" if summary.checked_against and not faults else "muted")

        self._faults.clear()
        for name in sorted(faults)[: self._most]:
            text = beside(label(name, "strong"), label(faults[name], "muted", wrap=False))
            mend = partial(self._form.open_for, name, summary.shortfalls[name])
            self._faults.add(ActionRow(text, "Mend", name, mend))
        if (hidden := len(faults) - self._most) > 0:
            rest = label(f"And {hidden} more", "muted")
            self._faults.add(ActionRow(rest, "Show", "more securities", self._show_more))

        self._corrections.clear()
        if summary.contents.corrections:
            self._corrections.add(label("Your corrections", "section"))
        for number, correction in summary.contents.corrections.items():
            described = f"{correction}, on {correction.day}"
            remove = partial(self._status.run, partial(self._remove, number))
            self._corrections.add(ActionRow(label(described), "Remove", described, remove))

    def close_form(self) -> None:
        self._form.hide()
        self._status.say()

    def _show_more(self) -> None:
        self._most += 5 * _AT_A_TIME
        if self._summary:
            self.show_summary(self._summary)

    def _start_blank(self) -> None:
        self._form.open_for("", 0)

    def _add(self) -> None:
        if not self._status.is_busy:
            self._status.run(self._store, self._form.add)

    async def _store(self) -> str:
        account = await self._open_account()
        await self._history.correct(account, self._form.correction(account.clock.today()))
        self._form.hide()
        return ""

    async def _remove(self, number: int) -> str:
        await self._history.undo_correction(await self._open_account(), number)
        return ""
