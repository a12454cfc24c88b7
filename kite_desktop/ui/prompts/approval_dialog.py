"""The dialog in which a person approves a trade. It shows and reports; the gate decides."""

import asyncio
import math
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from kite_desktop.finance.rupees import grouped
from kite_desktop.trading.approval.approval import Approval, Consent
from kite_desktop.trading.approval.confirmation import IN_RUPEES
from kite_desktop.trading.errors import declined
from kite_desktop.trading.review.review import Review
from kite_desktop.ui.prompts.prompt import Prompt
from kite_desktop.ui.prompts.review_body import ReviewBody
from kite_desktop.ui.widgets import (
    STRETCH,
    button,
    column,
    keep_room_when_hidden,
    label,
    panel,
    row,
)

ARMING_DELAY = 1.0

_REDRAW_DELAY = 0.03  # readings come in a burst, just as the dialog is first painted
_MARGIN = 20
_PADDING = 14
_GAP = 8
_APPROVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_APPROVING_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class ApprovalDialog(Prompt):
    """It is redrawn as prices move. It grows upwards if it must, so the buttons never move."""

    def __init__(
        self, approval: Approval, answer: asyncio.Future[Consent], decline_all: Callable[[], None]
    ) -> None:
        self._review = review = approval.review()
        super().__init__(f"Approve: {review.title}", f"Esc declines · {_chord()} approves")
        self.approval = approval
        self._answer = answer
        self._is_on_screen = False
        self._drawn_for = self._version()
        self._arming: asyncio.Task[None] | None = None
        self._redrawing: asyncio.Task[None] | None = None

        self.body = ReviewBody(review, self.room().width() - 2 * _MARGIN)
        self._who, self._footer = self._build_who(), self._build_footer(decline_all)
        self._banner = label("Practice account: made-up prices, no real money", "banner")
        self._banner.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(self._who, self.body, spacing=_GAP)
        middle.setStretchFactor(self.body, 1)
        parts = self._banner, panel(middle, margins=(_MARGIN, _PADDING)), self._footer
        self.setLayout(column(*parts, spacing=0))
        self._banner.setVisible(approval.account.is_practice)
        self.decline_button.setFocus()

        self._countdown = QTimer(self, interval=500)
        self._countdown.timeout.connect(self._tick)
        if self.body.steps:
            self.body.steps.scrolled.connect(self._show_readiness)
        approval.changed.connect(self._refresh)

    def fill(self) -> None:
        """Put the review in, and find its place on the screen. Call it before `open`."""
        self.ensurePolished()
        self._show_review(self._review)
        self._tick()
        spare = 0 if self.can_move() else 5 * self.fontMetrics().lineSpacing()
        self.position(self.body.width() + 2 * _MARGIN, self._wanted_height() + spare)

    def open(self) -> None:
        self._countdown.start()
        self.present()
        self.approval.assessment.hurry()
        self.approval.assessment.keep_fresh()

    def set_waiting(self, count: int) -> None:
        self.decline_all_button.setText(f"Decline all ({count} more)")
        self.decline_all_button.setVisible(count > 0)

    def approve(self) -> None:
        if self._is_ready and not self._answer.done():
            self.approval.assessment.freeze()
            self._answer.set_result(Consent(self.confirmation.text()))

    def decline(self) -> None:
        if not self._answer.done():
            self._answer.set_exception(declined())

    def dismiss(self) -> None:
        self.approval.changed.disconnect(self._refresh)
        self._countdown.stop()
        if self._redrawing:
            self._redrawing.cancel()
        super().dismiss()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.key() in _APPROVING_KEYS and modifiers == _APPROVING_MODIFIERS:
            if not event.isAutoRepeat():
                self.approve()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self._is_on_screen:
            self._is_on_screen = True
            self._rearm()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._is_on_screen = False
        self._rearm()

    @property
    def _is_ready(self) -> bool:
        is_armed = self._arming is not None and self._arming.done()
        is_seen = self.body.has_been_seen
        return is_armed and is_seen and self.approval.is_confirmed_by(self.confirmation.text())

    def _rearm(self) -> None:
        """It can be approved only once the settled review has been on screen for a second."""
        if self._arming:
            self._arming.remove_done_callback(self._show_readiness)
            self._arming.cancel()
            self._arming = None
        if self._is_on_screen and self._is_up_to_date and self.approval.assessment.is_settled:
            self._arming = asyncio.ensure_future(self.approval.account.clock.sleep(ARMING_DELAY))
            self._arming.add_done_callback(self._show_readiness)
        self._show_readiness()

    def _refresh(self) -> None:
        if self._redrawing:
            self._redrawing.cancel()
        if not self._is_up_to_date:
            self._rearm()
        self._redrawing = asyncio.ensure_future(self._redraw_in_turns())

    async def _redraw_in_turns(self) -> None:
        """For a hundred steps, working the review out takes one frame and drawing it another."""
        await asyncio.sleep(_REDRAW_DELAY if self._is_up_to_date else 0)
        self.approval.review()
        await asyncio.sleep(0)
        if (review := self.approval.review()) != self._review:
            self._show_review(review)
        has_just_settled = self._version()[0] != self._drawn_for[0]
        self.move_top(max(self._wanted_height(), 0 if has_just_settled else self.height()))
        if not self._is_up_to_date:
            self._drawn_for = self._version()
            self._rearm()

    @property
    def _is_up_to_date(self) -> bool:
        """In all that matters: a mere tick in price doesn't disarm it."""
        return self._drawn_for == self._version()

    def _version(self) -> tuple[bool, int]:
        return self.approval.assessment.is_settled, self.approval.assessment.revision

    def _show_review(self, review: Review) -> None:
        self._review = review
        self.setWindowTitle(f"Approve: {review.title}")
        self.body.show_review(review)

    def _toggle_details(self) -> None:
        is_unfolded = self.body.details.isHidden()
        self.details_button.setText("Hide details" if is_unfolded else "Details")
        self.body.unfold_details(is_unfolded)
        self.refit(self._wanted_height())

    def _show_readiness(self, _cause: object = None) -> None:
        is_settled = self._drawn_for[0]  # as drawn, so that the figures come before the typing
        wanted = self.approval.must_type if is_settled else None
        if wanted:
            number = ("₹" if wanted[0] in IN_RUPEES else "") + grouped(wanted[1])
            self._instruction.setText(f"To approve, type the {wanted[0]}: {number} ")
            self.confirmation.setAccessibleName(f"Type the {wanted[0]} to approve")
        else:
            self._instruction.setText("" if is_settled else "Checking its value…")
        is_newly_wanted = wanted and self.confirmation.isHidden()
        self.confirmation.setVisible(wanted is not None)
        if is_newly_wanted:
            self.confirmation.setFocus()  # within the dialog, which still waits for the keyboard
        self.approve_button.setEnabled(self._is_ready)

    def _tick(self) -> None:
        minutes, seconds = divmod(max(math.ceil(self.approval.seconds_left), 0), 60)
        self._expiry.setText(f"Expires in {minutes}:{seconds:02}")
        self._show_readiness()  # the policy may have changed

    def _build_who(self) -> QWidget:
        approval = self.approval
        client = label(role="strong", wrap=False)
        client.ensurePolished()
        metrics, room = client.fontMetrics(), self._digits(24)
        client.setText(metrics.elidedText(approval.caller.name, Qt.TextElideMode.ElideRight, room))
        doubt = "(self-reported name)" if approval.caller.is_self_reported else ""
        account = f"{approval.login.user_id} · {approval.account.name}"
        return panel(
            row(
                client,
                label(doubt, "muted", wrap=False),
                STRETCH,
                label("Kite user", "muted", wrap=False),
                label(account, "strong", wrap=False),
                spacing=5,
            )
        )

    def _build_footer(self, decline_all: Callable[[], None]) -> QFrame:
        self._instruction = label(role="strong", wrap=False)
        self._expiry = label(role="muted", wrap=False)
        self.confirmation = QLineEdit(maxLength=16)
        self.confirmation.setFixedWidth(self._digits(13))
        self.confirmation.textChanged.connect(self._show_readiness)
        self.decline_all_button = button("", decline_all, "quiet")
        self.details_button = button("Details", self._toggle_details)
        self.decline_button = button("Decline", self.decline)
        self.approve_button = button("Approve", self.approve, "primary", self._review.tone)
        # Without focus, Space can't press it.
        self.approve_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.approve_button.setAccessibleDescription(f"Or press {_chord()}")
        for each in (self.decline_button, self.approve_button):
            each.setMinimumWidth(self._digits(13))
        for hidden in (self.confirmation, self.decline_all_button):
            keep_room_when_hidden(hidden)
            hidden.hide()
        typing = row(
            self._expiry, self.decline_all_button, STRETCH, self._instruction, self.confirmation
        )
        buttons = row(
            self.details_button, self.key_hint, STRETCH, self.decline_button, self.approve_button
        )
        return panel(column(typing, buttons, spacing=6), "footer", (_MARGIN, 10))

    def _wanted_height(self) -> int:
        fixed = (it for it in (self._banner, self._who, self._footer) if not it.isHidden())
        around = sum(it.sizeHint().height() for it in fixed) + 2 * _PADDING + _GAP
        return around + self.body.wanted_height()

    def _digits(self, count: int) -> int:
        return self.fontMetrics().horizontalAdvance("0" * count)


def _chord() -> str:
    return QKeySequence("Ctrl+Shift+Enter").toString(QKeySequence.SequenceFormat.NativeText)
