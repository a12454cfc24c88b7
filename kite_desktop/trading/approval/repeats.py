"""Warning a person of what was sent before: the same request, or any that is still unknown."""

import re
from datetime import timedelta

from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.journal.store import Journal

_REPEAT_WINDOW = timedelta(minutes=10)


async def warn_of_history(approval: Approval, journal: Journal) -> None:
    entry = approval.entry
    unsettled = journal.unsettled(entry.profile)
    recent = await journal.sent_since(entry.created_at - _REPEAT_WINDOW, entry.profile)
    same = next((it for it in unsettled + recent if _asked_for(it) == _asked_for(entry)), None)
    if same:
        approval.is_repeat = True
        sent = same.decided_at or same.created_at
        day = "" if sent.date() == entry.created_at.date() else f" on {sent.day} {sent:%b}"
        outcome = same.summary.rstrip(".")
        approval.cautions.append(f"The same request was sent{day} at {sent:%H:%M} IST: {outcome}.")
    if others := [it.shown.headline for it in unsettled if it is not same]:
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        approval.cautions.append(f"Still unknown, and may have gone through: {others[-1]}{more}.")


def _asked_for(entry: Entry) -> list[str]:
    return sorted(
        re.sub(r'kd[0-9a-f]{16}|"last_price": [0-9.]+', "", repr(attempt.write))
        for attempt in entry.attempts
    )
