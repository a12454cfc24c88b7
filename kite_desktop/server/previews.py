"""What a caller is told of a proposal that nobody is asked about."""

from typing import Any

from kite_desktop.finance.rupees import price, rounded
from kite_desktop.server.call import Call
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.proposals.action import Action
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.review import wording


async def preview(call: Call, proposal: Proposal) -> dict[str, Any]:
    gate, login = call.services.trading.gate, await call.account.require_login()
    approval, obstacle = await gate.preview(call.account, login, proposal, call.caller)
    shown = _plan(approval) if proposal.shape == "plan" else approval.review().as_json()
    return shown | {
        "value": rounded(approval.assessment.exposure.value),
        "needs_typed_confirmation": approval.must_type is not None,
        "blocked_by": obstacle.for_assistant() if obstacle else None,
        "submitted": False,
    }


def nothing_to_do(proposal: Proposal) -> dict[str, Any]:
    note = f"{proposal.headline}, so the user was not asked."
    return {"status": "nothing_to_do", "submitted": False, "note": note} | _left_out(proposal)


def _plan(approval: Approval) -> dict[str, Any]:
    """A line to a step, since a hundred steps in full would not fit in a reply."""
    review = approval.review().as_json()
    return {
        "status": "preview",
        "headline": review["headline"],
        "steps": [_line(step.action) for step in approval.assessment.exposure.steps],
        **_left_out(approval.proposal),
        "context": review["context"],
        "warnings": review["warnings"],
    }


def _line(action: Action) -> str:
    if action.replaces or not action.adds:
        return action.review().headline
    first = action.adds[0]
    if first.source.kind == "order":
        return (
            f"{wording.capitalised(wording.action_with_price(first.order))}, {first.order.product}"
        )
    triggers = (
        f"{'stop' if it.is_stop else 'target'} {price(it.trigger or 0)}" for it in action.adds
    )
    return f"{action.review().headline}, {', '.join(triggers)}"


def _left_out(proposal: Proposal) -> dict[str, Any]:
    return {"left_out": proposal.left_out} if proposal.left_out else {}
