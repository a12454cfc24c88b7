"""What a caller is told of a proposal that nobody is asked about."""

from typing import Any

from kite_desktop.finance.rupees import rounded
from kite_desktop.server.call import Call
from kite_desktop.trading.proposals.proposal import Proposal


async def preview(call: Call, proposal: Proposal) -> dict[str, Any]:
    gate, login = call.services.trading.gate, await call.account.require_login()
    approval, obstacle = await gate.preview(call.account, login, proposal, call.caller)
    review = approval.review()
    is_plan = proposal.shape == "plan"
    shown = {"status": "preview", **review.as_brief_json()} if is_plan else review.as_json()
    return shown | {
        "value": rounded(approval.assessment.exposure.value),
        "needs_typed_confirmation": approval.must_type is not None,
        "blocked_by": obstacle.for_assistant() if obstacle else None,
        "submitted": False,
    }


def nothing_to_do(proposal: Proposal) -> dict[str, Any]:
    note = f"{proposal.headline}, so the user was not asked."
    return {"status": "nothing_to_do", "submitted": False, "note": note} | _left_out(proposal)


def _left_out(proposal: Proposal) -> dict[str, Any]:
    return {"left_out": proposal.left_out} if proposal.left_out else {}
