"""The dialog in which a person approves a trade. It shows and reports; the gate decides."""

import asyncio
import math
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QVBoxLayout, QWidget

from kite_desktop.trading.approval.approval import Approval, Consent
from kite_desktop.trading.errors import declined
from kite_desktop.trading.presenting.figures import Figures
from kite_desktop.trading.review.review import Review
from kite_desktop.ui import review_view
from kite_desktop.ui.prompts.details_area import DetailsArea
from kite_desktop.ui.prompts.payoff_chart import PayoffChart
from kite_desktop.ui.prompts.prompt import Prompt
from kite_desktop.ui.widgets import (
    STRETCH,
    button,
    card,
    column,
    keep_room_when_hidden,
    label,
    panel,
    row,
    scrolling,
)

ARMING_DELAY = 1.0

_MARGIN = 20
_GAP = 12
_APPROVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_APPROVING_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class ApprovalDialog(Prompt):
    """Its size is fixed when it opens, with room for what is to come, so the buttons never move."""

    def __init__(
        self, approval: Approval, answer: asyncio.Future[Consent], decline_all: Callable[[], None]
    ) -> None:
        self._review = review = approval.review()
        super().__init__(f"Approve: {review.headline}")
        self.approval = approval
        self._answer = answer
        self._is_on_screen = False
        self._armed_for = self._version()
        self._arming: asyncio.Task[None] | None = None

        self._context, self._warnings = column(), column()
        self._chart = PayoffChart() if _figures(approval).has_payoff else None
        self._body = self._build_body(review)
        self._warning_area = scrolling(panel(self._warnings), "Warnings")
        self._warning_area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._details = DetailsArea(self._body, _GAP)
        self._top = column(self._build_who(), review_view.heading(review), spacing=6)
        middle = column(self._top, self._details, self._warning_area, spacing=_GAP)
        middle.setStretchFactor(self._details, 1)
        self._footer = self._build_footer(decline_all)
        self._banner = label("Practice account: made-up prices, no real money", "banner")
        self._banner.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            column(self._banner, panel(middle, margins=(_MARGIN, 14)), self._footer, spacing=0)
        )
        self._banner.setVisible(approval.account.is_practice)

        self._countdown = QTimer(self, interval=500)
        self._countdown.timeout.connect(self._tick)
        self._details.scrolled.connect(self._show_readiness)
        approval.changed.connect(self._refresh)

    def open(self) -> None:
        self.ensurePolished()
        is_basket = self.approval.proposal.shape != "single"
        width = self._digits(112 if is_basket else 86 if self._review.context else 72)
        self.setFixedWidth(width)
        self.decline_button.setFocus()
        self._show_review(self._review)
        self._show_readiness()
        self._tick()
        self._countdown.start()
        self.present(width, self._height_for(width))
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
        # A headline names a single order, but among several one could hide below the fold.
        is_seen = self._details.has_been_seen or len(self.approval.assessment.exposure.orders) < 2
        return is_armed and is_seen and self.approval.is_confirmed_by(self.confirmation.text())

    def _rearm(self) -> None:
        """It can be approved only once the settled review has been on screen for a second."""
        if self._arming:
            self._arming.remove_done_callback(self._show_readiness)
            self._arming.cancel()
            self._arming = None
        if self._is_on_screen and self.approval.assessment.is_settled:
            self._arming = asyncio.ensure_future(self.approval.account.clock.sleep(ARMING_DELAY))
            self._arming.add_done_callback(self._show_readiness)
        self._show_readiness()

    def _refresh(self) -> None:
        if (review := self.approval.review()) != self._review:
            self._show_review(review)
        if (version := self._version()) != self._armed_for:  # a mere tick in price doesn't disarm
            self._armed_for = version
            self._rearm()

    def _version(self) -> tuple[bool, int]:
        return self.approval.assessment.is_settled, self.approval.assessment.revision

    def _show_review(self, review: Review) -> None:
        self._review = review
        _replace_content(self._context, review_view.context_lines(review.context))
        _replace_content(self._warnings, warnings := review_view.warning_labels(review.warnings))
        if self._chart:
            self._chart.set_payoff(_figures(self.approval).payoff())
        needed = warnings.heightForWidth(self.width() - 2 * _MARGIN)
        self._warning_area.setFixedHeight(min(max(needed, 0), self._lines(9)))
        self._warning_area.setVisible(bool(review.warnings))

    def _show_readiness(self, _cause: object = None) -> None:
        is_settled = self.approval.assessment.is_settled
        wanted = self.approval.must_type if is_settled else None
        if wanted:
            self._instruction.setText(f"To approve, type the {wanted[0]}:")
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

    def _build_body(self, review: Review) -> QWidget:
        columns = row(review_view.terms_card(review.sections), spacing=12)
        columns.setStretch(0, 8 if self.approval.proposal.shape != "single" else 6)
        if review.context:
            columns.addWidget(
                card(self._context, *filter(None, [self._chart]), STRETCH, spacing=12), 5
            )
        return panel(columns)

    def _build_footer(self, decline_all: Callable[[], None]) -> QFrame:
        self._instruction = label(role="strong", wrap=False)
        self._expiry = label(role="muted", wrap=False)
        keys = label(f"Esc declines · {_chord()} approves", "small", wrap=False)
        self.confirmation = QLineEdit(maxLength=16)
        self.confirmation.setFixedWidth(self._digits(13))
        self.confirmation.textChanged.connect(self._show_readiness)
        self.decline_all_button = button("", decline_all, "quiet")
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
        buttons = row(keys, STRETCH, self.decline_button, self.approve_button)
        return panel(column(typing, buttons), "footer", (_MARGIN, 12))

    def _height_for(self, width: int) -> int:
        inner = width - 2 * _MARGIN
        banner = self._banner.sizeHint().height() if self.approval.account.is_practice else 0
        warnings = self._warning_area.height() + _GAP if self._review.warnings else 0
        # The context's notes and some warnings may be still to come.
        spare = 0 if self.approval.assessment.is_settled else self._lines(4)
        content = self._top.totalHeightForWidth(inner) + self._body.heightForWidth(inner)
        return banner + content + warnings + spare + self._footer.sizeHint().height() + 44

    def _digits(self, count: int) -> int:
        return self.fontMetrics().horizontalAdvance("0" * count)

    def _lines(self, count: int) -> int:
        return self.fontMetrics().lineSpacing() * count


def _replace_content(slot: QVBoxLayout, content: QWidget) -> None:
    if (item := slot.takeAt(0)) and (old := item.widget()):
        old.hide()
        old.deleteLater()
    slot.addWidget(content)
    content.show()


def _figures(approval: Approval) -> Figures:
    assessment = approval.assessment
    return Figures(approval.proposal, assessment.exposure, assessment.is_settled)


def _chord() -> str:
    return QKeySequence("Ctrl+Shift+Enter").toString(QKeySequence.SequenceFormat.NativeText)
