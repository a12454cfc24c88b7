"""Outcomes that a connection's model may not have seen, which its next reply tells of.

A client can stop waiting without saying so. The order can then be approved while its model
believes that it was cancelled.
"""

from kite_desktop.base.text import plain
from kite_desktop.trading.approval.approval import Approval

_MOST_AT_ONCE = 4  # so that they leave room for the reply itself
_PREFACE = "You may not have seen how an earlier proposal of yours ended. Don't send it again."
_FOR_MORE = "orders approval_status has the whole outcome."


class Uncollected:
    def __init__(self) -> None:
        self._approvals: dict[str, Approval] = {}

    def add(self, approval: Approval) -> None:
        self._approvals[approval.id] = approval

    def discard(self, approval_id: str) -> None:
        self._approvals.pop(approval_id, None)

    def take_news(self, but_for: set[str]) -> str:
        """How each has ended, if any has. It is told once."""
        ended = [
            approval
            for approval in self._approvals.values()
            if approval.reported.is_set() and approval.id not in but_for
        ]
        lines = [_line(self._approvals.pop(approval.id)) for approval in ended[:_MOST_AT_ONCE]]
        return " ".join([_PREFACE, *lines, _FOR_MORE]) if lines else ""


def _line(approval: Approval) -> str:
    entry = approval.entry
    decision = "needed no approval" if entry.decision == "not_needed" else f"was {entry.decision}"
    summary = plain(entry.summary, 300).rstrip(".")
    return f"'{plain(entry.shown.headline)}' (approval_id {entry.id}) {decision}: {summary}."
