"""Puts approvals to the person, one dialog at a time."""

import asyncio
from typing import Literal

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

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
        self._opening: asyncio.Task[None] | None = None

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

    def _unanswered(self) -> list[Approval]:
        return [it for it, answer in self._waiting.items() if it.is_pending and not answer.done()]

    def _advance(self) -> None:
        unanswered = self._unanswered()
        if self.dialog:
            self.dialog.set_waiting(sum(it is not self.dialog.approval for it in unanswered))
        elif unanswered and not self._opening:
            # Cancellations and exits go next, but never push aside what the person is reading.
            approval = max(unanswered, key=lambda it: it.assessment.shown.gets_out)
            self._opening = asyncio.ensure_future(self._open(approval, self._waiting[approval]))
        self.changed.emit()

    async def _open(self, approval: Approval, answer: asyncio.Future[Consent]) -> None:
        """In turns: for a hundred steps, the review, widgets and layout each take a frame."""
        try:
            QFontMetrics(QApplication.font()).horizontalAdvance("0")  # the first time, it loads
            await asyncio.sleep(0)
            approval.review()
            await asyncio.sleep(0)
            dialog = ApprovalDialog(approval, answer, self.decline_all)
            await asyncio.sleep(0)
            dialog.fill()
            await asyncio.sleep(0)
            dialog.reserve_pixels()
            await asyncio.sleep(0)
            if approval in self._unanswered():
                self.dialog = dialog
                dialog.open()
                self.opened.emit(approval)
            else:
                dialog.dismiss()
        except Exception as fault:  # the gate records it, and nothing is sent
            if not answer.done():
                answer.set_exception(fault)
        self._opening = None
        self._advance()
