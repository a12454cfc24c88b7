"""What a caller is told about a finished proposal. It comes from the journal's entry alone."""

from typing import Any

from kite_desktop.base import advice
from kite_desktop.trading.errors import OutcomeUnknown
from kite_desktop.trading.journal.entry import Attempt, Entry

_NOTES = {
    "place_order": advice.NOT_YET_FILLED.for_assistant,
    "modify_order": advice.NOT_YET_FILLED.for_assistant,
    "cancel_order": "Kite accepted the cancellation. Anything that filled before it stays filled.",
}
_HANDED_OVER: dict[str, Any] = {
    "status": "handed_over",
    "submitted": False,
    "note": (
        "Handed over, not done. The account has no whitelisted static IP, so Kite's own page was "
        "opened for the user to finish it there. Don't propose it again; ask approval_status later."
    ),
}
_DOUBTFUL_SLICES = (
    "Some slices may or may not have been placed; see children. Do not send them again: "
    "check with orders list."
)
_LEG_STATES = {"accepted": "resting", "unsent": "never_sent", "rejected": "refused"}


def outcome(entry: Entry) -> dict[str, Any]:
    """The result of the call that proposed it. Raises that call's error instead, if it had one."""
    if entry.failure:
        raise entry.failure.as_error()
    stamp = {"user_id": entry.user_id, "approval_id": entry.id}
    if entry.is_basket:
        return _basket(entry) | stamp
    (attempt,) = entry.attempts
    if attempt.state == "accepted":
        return _accepted(attempt) | stamp
    if attempt.state == "handed_over" and not attempt.dismissed:
        return _HANDED_OVER | _tag(attempt) | stamp
    if attempt.state in ("unknown", "sending", "handed_over"):
        raise _unknown(entry, attempt)
    assert attempt.problem
    raise attempt.problem.as_error()


def _accepted(attempt: Attempt) -> dict[str, Any]:
    result = attempt.receipt | _tag(attempt) | _fills(attempt)
    if attempt.has_doubtful_slices:
        result["note"] = _DOUBTFUL_SLICES
    elif failed := len(attempt.failed_slices):
        result["note"] = f"Kite refused {failed} of the slices; see children. The others stand."
    elif attempt.exits_cover_order:
        exits = "This exits the cover order's position at market."
        result["note"] = f"{exits} {_NOTES['place_order']}"
    elif note := _NOTES.get(attempt.operation):
        result["note"] = note
    return result


def _basket(entry: Entry) -> dict[str, Any]:
    legs = []
    for number, attempt in enumerate(entry.attempts, 1):
        state = _LEG_STATES.get(attempt.status, attempt.status)
        leg = {"leg": number, "order": attempt.headline, "state": state}
        leg |= attempt.receipt | _tag(attempt) | _fills(attempt)
        legs.append(
            leg
            | ({"reason": attempt.problem.as_error().for_assistant()} if attempt.problem else {})
        )
    states = {leg["state"] for leg in legs}
    if states == {"handed_over"}:
        return _HANDED_OVER | {"legs": legs}
    if states == {"filled"}:
        status, note = "sent", "Every leg has filled."
    elif states <= {"filled", "resting"}:
        status, note = "sent", "Every leg was sent. A resting leg has not filled, or not in full."
    else:
        status = "incomplete"
        note = (
            "Not every leg went through. Nothing was undone, and unsent legs stay unsent. "
            "Never resend an unknown leg. Tell the user what they now hold."
        )
    return {"status": status, "legs": legs, "note": note}


def _tag(attempt: Attempt) -> dict[str, str]:
    return {"tag": tag} if (tag := attempt.write.get("tag")) else {}


def _fills(attempt: Attempt) -> dict[str, Any]:
    seen = {
        order_id: progress.model_dump(exclude={"is_live"}, exclude_none=True)
        for order_id, progress in attempt.orders.items()
        if progress.status
    }
    if not seen:
        return {}
    return {"last_seen": next(iter(seen.values())) if len(attempt.orders) == 1 else seen}


def _unknown(entry: Entry, attempt: Attempt) -> OutcomeUnknown:
    tag = f" (tag {tag})" if (tag := attempt.write.get("tag")) else ""
    next_step = advice.DISMISSED if attempt.dismissed else advice.STILL_LOOKING.about(entry.id)
    reason = f" {attempt.problem}" if attempt.problem else ""
    doubt = f"'{attempt.headline}'{tag} may have gone through."
    return OutcomeUnknown(f"{doubt}{reason}", "Do not send it again.", next_step)
