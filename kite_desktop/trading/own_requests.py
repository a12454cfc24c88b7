"""What the person asks for with the app's own buttons. It takes the same path as a tool's plan."""

from collections.abc import Awaitable, Callable

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.trading.approval.approval import Caller
from kite_desktop.trading.gate import Gate
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.plans.exit import ExitRequest, propose_exit
from kite_desktop.trading.proposals.proposal import Proposal

Planner = Callable[[Account], Awaitable[Proposal]]

_MOST_REASONS = 3


async def ask_person(gate: Gate, account: Account, planner: Planner, source: str) -> Entry:
    """Put it in the dialog, and wait for how it ends. `source` names the button's place.

    Raises a UserError if there is nothing to do, or it ends with no answer. Once it is approved,
    the gate tells of whatever goes wrong.
    """
    login = await account.require_login()
    if not (proposal := await planner(account)).steps:
        reasons = (it.rstrip(".") for it in proposal.left_out[:_MOST_REASONS])
        raise UserError(". ".join([proposal.headline, *reasons]) + ".")
    caller = Caller(source, connection=source, is_self_reported=False)
    approval = await gate.propose(account, login, proposal, caller)
    await approval.reported.wait()
    if approval.entry.status in ("blocked", "expired"):
        raise UserError(approval.entry.summary)
    return approval.entry


async def exit_all(account: Account) -> Proposal:
    return await propose_exit(account, ExitRequest(all=True))
