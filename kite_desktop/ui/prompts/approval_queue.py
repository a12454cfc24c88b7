"""Puts approvals to the person, one dialog at a time."""

import asyncio
from typing import Literal

from kite_desktop.base.signals import Signal
from kite_desktop.trading.approval.approval import Approval, Consent
from kite_desktop.trading.errors import declined
from kite_desktop.ui.prompts.approval_dialog import ApprovalDialog


class ApprovalQueue:
    channel: Literal["dialog"] = "dialog"

    def __init__(self) -> None:
        self.dialog: ApprovalDialog | None = None
        self.changed: Signal[[]] = Signal()
        self.opened: Signal[[Approval]] = Signal()
        self.closed: Signal[[]] = Signal()
        self._waiting: dict[Approval, asyncio.Future[Consent]] = {}

    @property
    def count(self) -> int:
        return len(self._waiting)

    async def ask(self, approval: Approval) -> Consent:
        answer = self._waiting[approval] = asyncio.Future()
        try:
            self._advance()
            return await answer
        finally:
            del self._waiting[approval]
            if self.dialog and self.dialog.approval is approval:
                finished, self.dialog = self.dialog, None
                finished.dismiss()
                self.closed.emit()
            self._advance()

    def review(self) -> None:
        """Give the open dialog the keyboard."""
        if self.dialog:
            self.dialog.take_keyboard()

    def decline_all(self) -> None:
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(declined())

    def _advance(self) -> None:
        unanswered = [
            it for it, answer in self._waiting.items() if it.is_pending and not answer.done()
        ]
        if unanswered and not self.dialog:
            # Cancellations and exits go next, but never push aside what the person is reading.
            approval = max(unanswered, key=lambda it: it.assessment.shown.gets_out)
            self.dialog = ApprovalDialog(approval, self._waiting[approval], self.decline_all)
            self.dialog.set_waiting(len(unanswered) - 1)
            # Building it and opening it are each a frame's work.
            asyncio.get_running_loop().call_soon(self._open, self.dialog)
        elif self.dialog:
            self.dialog.set_waiting(sum(it is not self.dialog.approval for it in unanswered))
        self.changed.emit()

    def _open(self, dialog: ApprovalDialog) -> None:
        if dialog is self.dialog:  # it may have been withdrawn meanwhile
            dialog.open()
            self.opened.emit(dialog.approval)
