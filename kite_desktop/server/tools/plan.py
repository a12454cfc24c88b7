"""The `plan` tool."""

from kite_desktop.server.call import Call
from kite_desktop.server.tool import Tool
from kite_desktop.trading.plans.cancel import CancelManyRequest, propose_cancel
from kite_desktop.trading.plans.enter import EnterRequest, propose_enter
from kite_desktop.trading.plans.exit import ExitRequest, propose_exit
from kite_desktop.trading.plans.invest import InvestRequest, propose_invest
from kite_desktop.trading.plans.protect import ProtectRequest, propose_protect
from kite_desktop.trading.plans.rebalance import RebalanceRequest, propose_rebalance
from kite_desktop.trading.plans.roll import RollRequest, propose_roll
from kite_desktop.trading.proposals.proposal import Proposal

tool = Tool(
    "plan",
    "Plans",
    "A whole job under one approval. It reads the account and does the arithmetic itself, so use "
    "it instead of several orders or GTTs.",
    changes_things=True,
)

# Excluding one of these must not leave another way to read it, or to make its writes.
_DRAWS_ON = ("portfolio", "orders", "gtt")


@tool.mode("exit", draws_on=_DRAWS_ON)
async def exit_positions(call: Call, arguments: ExitRequest) -> Proposal:
    """Close instruments, an underlying or all, with their stops and orders. Holdings only if
    named.
    """
    return await propose_exit(call.account, arguments)


@tool.mode("cancel", draws_on=_DRAWS_ON)
async def cancel(call: Call, arguments: CancelManyRequest) -> Proposal:
    """Orders and GTTs by id, or all open orders but stops."""
    return await propose_cancel(call.account, arguments)


@tool.mode("protect", draws_on=_DRAWS_ON)
async def protect(call: Call, arguments: ProtectRequest) -> Proposal:
    """Place, resize or tighten stops: by stop_percent (default: all holdings), or stops."""
    return await propose_protect(call.account, arguments)


@tool.mode("invest", draws_on=_DRAWS_ON)
async def invest(call: Call, arguments: InvestRequest) -> Proposal:
    """Buy whole shares by weight."""
    return await propose_invest(call.account, arguments)


@tool.mode("rebalance", draws_on=_DRAWS_ON)
async def rebalance(call: Call, arguments: RebalanceRequest) -> Proposal:
    """Sell and buy among these, and resize their stops."""
    return await propose_rebalance(call.account, arguments)


@tool.mode("enter", draws_on=_DRAWS_ON)
async def enter(call: Call, arguments: EnterRequest) -> Proposal:
    """An entry by quantity or risk, then its stop."""
    return await propose_enter(call.account, arguments)


@tool.mode("roll", draws_on=_DRAWS_ON)
async def roll(call: Call, arguments: RollRequest) -> Proposal:
    """Close a contract and its stop, and open another, with any new stop."""
    return await propose_roll(call.account, arguments)
