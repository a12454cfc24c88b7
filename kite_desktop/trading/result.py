"""What a caller is told about a finished proposal. It comes from the journal's entry alone."""

from typing import Any

from kite_desktop.base import advice
from kite_desktop.trading.errors import OutcomeUnknown
from kite_desktop.trading.execution import overfills
from kite_desktop.trading.journal.entry import Attempt, Entry
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.proposals.registry import ACTIONS

_HANDED_OVER: dict[str, Any] = {
    "status": "handed_over",
    "submitted": False,
    "note": (
        "Handed over, not done. The account has no whitelisted static IP, so Kite's own page was "
        "opened for the user to finish it there. Don't propose it again; ask approval_status later."
    ),
}
_INCOMPLETE = (
    "Not every leg went through. Nothing was undone, and unsent legs stay unsent. "
    "Never resend an unknown leg. Tell the user what they now hold."
)
_STANDING_BY = "A waiting step goes once what it depends on has filled, if Kite Desktop still runs."
_BARE = "Its stop order has gone and it has not filled, so the position is open with no stop."
_LEG_STATES = {"accepted": "resting", "unsent": "never_sent", "rejected": "refused"}


def outcome(entry: Entry) -> dict[str, Any]:
    """The result of the call that proposed it. Raises that call's error instead, if it had one."""
    if entry.failure:
        raise entry.failure.as_error()
    stamp = {"user_id": entry.user_id, "approval_id": entry.id}
    if entry.shape == "plan":
        return _plan(entry) | stamp
    stops = [_line(attempt) for attempt in entry.attempts if not attempt.leg]
    result = _basket(entry) if entry.shape == "basket" else _single(entry, stops)
    return result | ({"stops": stops} if stops else {}) | stamp


def _single(entry: Entry, stops: list[str]) -> dict[str, Any]:
    (attempt,) = (attempt for attempt in entry.attempts if attempt.leg)
    if attempt.state == "accepted":
        note = ACTIONS[attempt.operation].note(attempt)
        cleared = entry.attempts[: entry.attempts.index(attempt)]
        if attempt.status != "filled" and any(it.state == "accepted" for it in cleared):
            note = _BARE
        return _receipt(attempt) | ({"note": note} if note else {})
    if (attempt.state == "handed_over" and not attempt.dismissed) or attempt.is_waiting:
        return _HANDED_OVER | _tag(attempt)
    its_stops = f"Its stops: {'; '.join(stops).rstrip('.')}." if stops else ""
    if attempt.state in ("unknown", "sending", "handed_over"):
        raise _unknown(entry, attempt, its_stops)
    assert attempt.problem
    unsent = "The order was not sent." if attempt.state == "unsent" else ""
    raise Problem.of(attempt.problem.as_error(), unsent, its_stops).as_error()


def _basket(entry: Entry) -> dict[str, Any]:
    legs = []
    for attempt in sorted((it for it in entry.attempts if it.leg), key=lambda it: it.leg or 0):
        state = "waiting" if attempt.is_waiting else _LEG_STATES.get(attempt.status, attempt.status)
        leg = {"leg": attempt.leg, "order": attempt.headline, "state": state} | _receipt(attempt)
        reason = attempt.problem and attempt.problem.as_error().for_assistant()
        legs.append(leg | ({"reason": reason} if reason else {}))
    return _overall(entry, "leg") | {"legs": legs}


def _plan(entry: Entry) -> dict[str, Any]:
    steps = {"headline": entry.shown.headline, "steps": list(map(_line, entry.attempts))}
    return (
        _overall(entry, "step") | steps | ({"left_out": entry.left_out} if entry.left_out else {})
    )


def _overall(entry: Entry, noun: str) -> dict[str, Any]:
    attempts, more = entry.attempts, overfills.noted(entry)
    if any(it.went_wrong for it in attempts):
        note = f"{more} {_INCOMPLETE.replace('leg', noun)}"
        return {"status": "incomplete", "note": note.strip()}
    if any(attempt.state == "handed_over" for attempt in attempts):
        return _HANDED_OVER
    if any(attempt.is_waiting for attempt in attempts):
        note = _STANDING_BY
    elif any(attempt.has_live_orders for attempt in attempts):
        note = f"Every {noun} was sent. A resting {noun} has not filled, or not in full."
    elif more:
        note = f"Every {noun} was sent, but only for what was shown."
    else:
        note = "Every leg has filled." if noun == "leg" else "Every step is done."
    return {"status": "sent", "note": f"{note} {more} Tell the user." if more else note}


def _line(attempt: Attempt) -> str:
    kind = ACTIONS.get(attempt.operation)
    created = kind.created_id(attempt.receipt) if kind and attempt.receipt else None
    summary = attempt.summary.replace("accepted by Kite", "done")
    return f"{attempt.headline}: {summary}" + (f" (id {created})" if created else "")


def _receipt(attempt: Attempt) -> dict[str, Any]:
    shrunk = {
        "quantity": int(attempt.write.get("quantity") or 0),
        "approved_quantity": attempt.shrunk_from,
    }
    is_shrunk = attempt.shrunk_from and attempt.write.get("quantity")
    return attempt.receipt | _tag(attempt) | _fills(attempt) | (shrunk if is_shrunk else {})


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


def _unknown(entry: Entry, attempt: Attempt, its_stops: str) -> OutcomeUnknown:
    tag = f" (tag {tag})" if (tag := attempt.write.get("tag")) else ""
    next_step = advice.DISMISSED if attempt.dismissed else advice.STILL_LOOKING.about(entry.id)
    reason = f" {attempt.problem}" if attempt.problem else ""
    doubt = f"'{attempt.headline}'{tag} may have gone through."
    return OutcomeUnknown(f"{doubt}{reason}", "Do not send it again.", next_step, its_stops)
