"""One proposal in full: who asked, what was shown, the decision and the outcome."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.review.review import Line, Section
from kite_desktop.ui.review.parts import Figures, Heading, Remarks, field_list
from kite_desktop.ui.review.payoff_chart import PayoffChart
from kite_desktop.ui.review.step_table import StepTable
from kite_desktop.ui.widgets import STRETCH, card, column, label, panel
from kite_desktop.ui.windows import wording
from kite_desktop.ui.windows.controls import action, beside, section

_UNSETTLED = (
    "This may or may not have gone through. Look in Kite before you send it again. "
    "Dismissing it stops the search for it, and cancels nothing."
)
_PLACES = {"dialog": " in the dialog", "client": " in the client"}


def entry_view(entry: Entry, on_dismiss: Callable[[], None]) -> QWidget:
    shown = entry.shown
    heading, table, figures = Heading(), StepTable(), Figures(columns=3)
    chart, remarks = PayoffChart(), Remarks()
    chart.setMinimumSize(chart.sizeHint())
    parts = column(heading, spacing=10)
    if entry.is_unsettled:
        notice = beside(label(_UNSETTLED, tone="caution"), action("Dismiss", on_dismiss))
        parts.addWidget(section(notice, role="caution"))
    parts.addLayout(field_list([Section("", _record(entry))]))
    was_blocked = entry.decision == "blocked"
    parts.addWidget(label("What was proposed" if was_blocked else "What was shown", "section"))
    cards = ((shown.table, [table]), (shown.figures, [figures, chart]))
    for widgets in (widgets for content, widgets in cards if content):
        parts.addWidget(card(*widgets))
    parts.addWidget(remarks)
    if shown.sections:
        parts.addWidget(card(label("Details", "section"), field_list(shown.sections)))
    view = panel(column(parts, STRETCH), margins=(14, 10))
    for part in (heading, table, figures, chart, remarks):
        if part.parent():
            part.show_review(shown)
    return view


def _record(entry: Entry) -> tuple[Line, ...]:
    decision = wording.DECISIONS[entry.decision]
    if entry.decided_in and entry.decision in ("approved", "declined"):
        decision += _PLACES[entry.decided_in]
    if entry.decided_at:
        decision += f" at {entry.decided_at:%H:%M:%S}"
    asked = f"{entry.created_at:%d %b %Y, %H:%M:%S} IST, on '{entry.profile}' ({entry.user_id})"
    order_ids = [order_id for attempt in entry.attempts for order_id in attempt.orders]
    orders = f"Kite order {', '.join(order_ids)}" if order_ids else None
    outcome = wording.outcome(entry.summary).replace("Outcome unknown", "Unknown")
    return (
        Line("Outcome", outcome, note=orders),
        Line("Decision", decision),
        Line(
            "Asked by",
            entry.client + " (self-reported)" * entry.is_client_self_reported,
            note=asked,
        ),
    )
