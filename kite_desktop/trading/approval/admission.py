"""Whether a proposal may join those that are waiting."""

from kite_desktop.base import advice
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed

MOST_PENDING_FOR_A_PROFILE = 8
MOST_PENDING = 1024
ROOM_FOR_GETTING_OUT = (
    32  # beyond both, so that a full queue never blocks a cancellation or an exit
)


def refuse_repeat(approval: Approval, others: list[Approval]) -> None:
    """A repeat replaces an unanswered form, though, since a client may have lost that."""
    identity = approval.proposal.identity
    for other in others:
        if other.entry.is_standing_by or other.proposal.identity != identity:
            continue
        if other.is_pending and other.entry.decided_in == "client":
            other.withdraw("The same request was made again.")
            continue
        reason = advice.ALREADY_WAITING if other.is_pending else advice.ALREADY_SENDING
        raise ApprovalFailed("already_pending", "", reason.about(other.id))


def check_room(approval: Approval, pending: list[Approval]) -> None:
    if not approval.proposal.moves_money:
        return  # nobody will be asked
    waiting = [other for other in pending if other.proposal.moves_money]
    own = sum(other.account is approval.account for other in waiting)
    spare = ROOM_FOR_GETTING_OUT if approval.assessment.shown.gets_out else 0
    if own >= MOST_PENDING_FOR_A_PROFILE + spare or len(waiting) >= MOST_PENDING + spare:
        raise ApprovalFailed("busy", "Too many approvals are waiting.", advice.ANSWER_FIRST)
