"""The last look between an approval and its sending. Each raises a UserError to stop it."""

from dataclasses import replace

from kite_desktop.broker.models.order import Order
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed, reading_rows
from kite_desktop.trading.proposals.orders.modify import CancelOrder
from kite_desktop.trading.risk.exposure import find_exits
from kite_desktop.trading.risk.inputs import read_portfolio


async def check_terms(approval: Approval, earlier: list[Approval]) -> None:
    """That what it changes is still as it was shown."""
    proposal = approval.proposal
    for other in earlier:
        # Two changes to one thing, sent together, would make something that neither showed.
        if proposal.targets & other.proposal.targets and not isinstance(proposal, CancelOrder):
            await other.finished.wait()
    for action, attempt in zip(proposal.actions, approval.entry.attempts, strict=True):
        with reading_rows():
            seen = await action.recheck(approval.account)
        if attempt.operation == "modify_order":
            attempt.history_length = len(seen)
        else:
            attempt.existing_ids += seen


def relies_on_exits(approval: Approval) -> bool:
    """Whether any of it was shown as an exit."""
    return any(approval.assessment.exposure.exits)


async def check_exits(approval: Approval, rivals: list[Order]) -> None:
    proposal, assessment = approval.proposal, approval.assessment
    facts = assessment.facts
    with reading_rows():
        portfolio = await read_portfolio(approval.account, proposal, rivals, facts.listings)
        now = find_exits(proposal, replace(facts, portfolio=portfolio))
    if any(was and not still for was, still in zip(assessment.exposure.exits, now, strict=True)):
        reason = "It was approved as an exit, but the position or its other exits have changed."
        raise ApprovalFailed("parameters_changed", reason)
