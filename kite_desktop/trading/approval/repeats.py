"""Warning a person of what was sent before: the same request, or any that is still unknown."""

from datetime import timedelta

from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.journal.store import Journal
from kite_desktop.trading.proposals.registry import ACTIONS

_REPEAT_WINDOW = timedelta(minutes=10)


async def warn_of_history(approval: Approval, journal: Journal) -> None:
    """Step by step, so that a new tag, or a place in a basket, doesn't hide a repeat."""
    entry, asked = approval.entry, approval.proposal.identity

    def is_repeated(attempt: Attempt) -> bool:
        kind = ACTIONS.get(attempt.operation)
        return bool(kind and attempt.state != "unsent" and kind.identity(attempt.write) in asked)

    unsettled = journal.unsettled(entry.profile)
    recent = await journal.sent_since(entry.created_at - _REPEAT_WINDOW, entry.profile)
    attempts = ((each, attempt) for each in unsettled + recent for attempt in each.attempts)
    same, attempt = next((pair for pair in attempts if is_repeated(pair[1])), (None, None))
    if same and attempt:
        approval.is_repeat = True
        sent = same.decided_at or same.created_at
        day = "" if sent.date() == entry.created_at.date() else f" on {sent.day} {sent:%b}"
        which = f" ({attempt.headline})" if len(entry.attempts) > 1 else ""
        approval.cautions.append(
            f"The same request{which} was sent{day} at {sent:%H:%M} IST: "
            f"{attempt.summary.rstrip('.')}."
        )
    if others := [it.shown.headline for it in unsettled if it is not same]:
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        approval.cautions.append(f"Still unknown, and may have gone through: {others[-1]}{more}.")
