"""The `session` tool."""

from typing import Any

from kite_desktop.accounts.status import describe
from kite_desktop.arguments.types import Arguments
from kite_desktop.server.call import Call
from kite_desktop.server.tool import Tool
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.proposals.tighten import TightenRequest, propose_tightening

tool = Tool("session", "Session", "The Kite login, which ends at 06:00 IST.", changes_things=True)


@tool.mode("status", needs_login=False)
async def status(call: Call, _: Arguments) -> dict[str, Any]:
    """Who is logged in until when, whether it is the practice account, and the limits."""
    await call.account.current_login()
    return describe(call.account)


@tool.mode("tighten")
async def tighten(call: Call, arguments: TightenRequest) -> Proposal:
    """Propose stricter limits."""
    return await propose_tightening(call.account, arguments)


@tool.mode("logout", needs_login=False)
async def logout(call: Call, _: Arguments) -> dict[str, Any]:
    """End the login for every client. Only the user can log in again."""
    login = await call.account.current_login()
    was_logged_in = await call.account.session.log_out()
    return {
        "success": True,
        "session_id": login.id if login else None,
        "status": "logged_out" if was_logged_in else "already_logged_out",
    }
