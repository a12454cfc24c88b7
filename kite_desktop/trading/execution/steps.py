"""Sending a basket: a step goes only once the one before it, on its underlying, has filled."""

import asyncio
from collections.abc import Awaitable, Callable

from kite_desktop.base.database import StorageError
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed, storage_failed
from kite_desktop.trading.journal.entry import Attempt
from kite_desktop.trading.journal.problem import Problem
from kite_desktop.trading.proposals.basket import FILL_TIMEOUT, Basket, Step

Send = Callable[[Attempt], Awaitable[None]]
Look = Callable[[Approval], Awaitable[None]]

_POLL_INTERVAL = 0.3


async def send_in_steps(approval: Approval, basket: Basket, send: Send, look: Look) -> None:
    async with asyncio.TaskGroup() as group:
        for chain in basket.chains:
            group.create_task(_send_chain(approval, chain, send, look))
    if not approval.entry.was_sent:
        approval.check()


async def _send_chain(approval: Approval, chain: list[Step], send: Send, look: Look) -> None:
    steps = [[approval.entry.attempts[position] for position in step.legs] for step in chain]
    try:
        for step in steps:
            for attempt in step:
                await send(attempt)
            if step is not steps[-1] and (why := await _wait_for_fills(approval, step, look)):
                _abandon(steps, f"An earlier step on {chain[0].underlying} {why}.")
                return
    except StorageError as error:
        approval.halt(storage_failed(error))
        _abandon(steps, str(error))
    except ApprovalFailed as error:
        _abandon(steps, error.reason)


async def _wait_for_fills(approval: Approval, step: list[Attempt], look: Look) -> str | None:
    """Why the next step must not go, or None if it may."""
    clock = approval.account.clock
    deadline = clock.monotonic() + FILL_TIMEOUT
    while all(attempt.status in ("accepted", "filled") for attempt in step):
        await look(approval)
        # By quantity: an order that was cut down in Kite also reads COMPLETE.
        if all(it.filled_quantity >= int(it.write.get("quantity") or 0) for it in step):
            return None
        if not any(attempt.has_live_orders for attempt in step):
            break
        if clock.monotonic() >= deadline:
            return f"did not fill within {FILL_TIMEOUT} s"
        await approval.unless_halted(clock.sleep(_POLL_INTERVAL))
    is_unknown = any(attempt.status == "unknown" for attempt in step)
    return "has an unknown outcome" if is_unknown else "did not go through in full"


def _abandon(steps: list[list[Attempt]], reason: str) -> None:
    for step in steps:
        for attempt in step:
            if attempt.state == "unsent":
                attempt.problem = Problem(reason=reason)
