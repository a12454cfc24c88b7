"""All that the dialog shows of a review, between who asks and the buttons."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QWidget

from kite_desktop.trading.review.review import Review, Section
from kite_desktop.ui.prompts.steps_area import StepsArea
from kite_desktop.ui.review.parts import Figures, Heading, Labels, Remarks, details_text
from kite_desktop.ui.review.payoff_chart import PayoffChart
from kite_desktop.ui.widgets import Part, card, column, panel, row, scrolling

_GAP = 10
_MOST_REMARK_LINES = 11
_MOST_DETAIL_LINES = 13
# Widths, in digits
_SINGLE, _TABLE, _NARROWEST_TABLE, _CHART, _FIGURE = 88, 110, 85, 40, 19


class ReviewBody(QWidget):
    """When room is short, the steps scroll. The headline, figures and warnings stay in view."""

    def __init__(self, review: Review, most_width: int) -> None:
        super().__init__()
        self._review = review
        self._sections: tuple[Section, ...] = ()  # those that the details now hold
        digit = self.fontMetrics().horizontalAdvance("0" * 10) / 10
        # Beside a table, a chart is the first thing to go on a narrow screen.
        is_wide = bool(review.chart) and most_width >= (_NARROWEST_TABLE + _CHART) * digit
        self._has_room_for_chart = is_wide or not review.table
        digits = _TABLE + _CHART * is_wide if review.table else _SINGLE
        self.setFixedWidth(min(round(digits * digit), most_width))

        self.steps = StepsArea() if review.table else None
        self._heading, self._remarks, self._chart = Heading(), Remarks(), PayoffChart()
        self._figures = Figures(columns=max(int(self.width() / digit / _FIGURE), 2))
        self._news = Labels(spacing=0)
        self._chart_card, self._figure_card = card(self._chart), card(self._figures)
        self._remark_area = _keyboard_scrolling(panel(column(self._remarks)), "Warnings")
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Every field that will be sent")

        middle: list[Part] = [self._figure_card, self._chart_card]
        if self.steps:
            self._chart_card.setFixedWidth(round(_CHART * digit))
            middle = [row(self.steps, self._chart_card, spacing=_GAP), self._figure_card]
        parts = self._heading, self._news, *middle, self._remark_area, self.details
        self.setLayout(layout := column(*parts, spacing=_GAP))
        layout.setStretchFactor(self.details, 1)
        self.details.hide()

    @property
    def has_been_seen(self) -> bool:
        """Only hidden steps count. The headline tells all of a single one."""
        return not self.steps or self.steps.has_been_seen

    def show_review(self, review: Review) -> None:
        self._review = review
        for part in (self._heading, self._figures, self._chart, self._remarks, self.steps):
            if part:
                part.show_review(review)
        news = review.news and f"Changed since it was first shown: {review.news}"
        text = "\n".join(filter(None, [review.refusal, news]))
        self._news.set_texts([(text, "news", "bad" if review.refusal else "")])
        self._news.setVisible(bool(text))
        self._chart_card.setVisible(bool(review.chart) and self._has_room_for_chart)
        self._figure_card.setVisible(bool(review.figures))
        self._remark_area.setVisible(bool(review.warnings or review.left_out or review.notes))
        self.ensurePolished()
        for whole in (self._heading, self._news, self._figure_card):
            whole.setMinimumHeight(0)  # or a label never asks for less than it has
            whole.setFixedHeight(max(whole.heightForWidth(self.width()), 0))
        needed = max(self._remarks.heightForWidth(self.width()), 0)
        self._remark_area.setFixedHeight(min(needed, self._lines(_MOST_REMARK_LINES)))
        self._fill_details()

    def unfold_details(self, is_unfolded: bool) -> None:
        if self.steps:
            self.steps.remember_if_seen()  # the details may take their room
        self.details.setVisible(is_unfolded)
        self._fill_details()

    def wanted_height(self) -> int:
        """With no scrolling."""
        middle = 0 if self._chart_card.isHidden() else self._chart_card.sizeHint().height()
        if self.steps:
            beside = self._chart_card.maximumWidth() + _GAP if middle else 0
            middle = max(middle, self.steps.height_for(self.width() - beside))
        fixed = self._heading, self._news, self._figure_card, self._remark_area, self.details
        heights = [middle, *(part.maximumHeight() for part in fixed if not part.isHidden())]
        return sum(height + _GAP for height in heights if height) - _GAP

    def _fill_details(self) -> None:
        sections = self._review.sections
        if self.details.isHidden() or sections == self._sections:
            return
        self._sections, bar = sections, self.details.verticalScrollBar()
        position, text = bar.value(), details_text(sections)
        labels = (line.label for section in sections for line in section.lines)
        widest = self.fontMetrics().horizontalAdvance(max(labels, key=len, default=""))
        self.details.setTabStopDistance(widest + 3 * _GAP)
        self.details.setPlainText(text)
        lines = (text.count("\n") + 1) * (2 if self.steps else 1)
        self.details.setMaximumHeight(self._lines(min(lines, _MOST_DETAIL_LINES) + 2))
        bar.setValue(position)

    def _lines(self, count: int) -> int:
        return self.fontMetrics().lineSpacing() * count


def _keyboard_scrolling(content: QWidget, name: str) -> QScrollArea:
    area = scrolling(content, name)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return area
