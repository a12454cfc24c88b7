"""What the relay answers in the tray's place when the tray cannot."""

from __future__ import annotations

from kite_desktop.base import advice
from kite_desktop.base.errors import UserError
from kite_desktop.link.framing import error_line, rpc_line
from kite_desktop.link.protocol import error_meta

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kite_desktop.link.framing import Message

INTERNAL_ERROR = -32603

TRADING_TOOLS = ("orders", "plan", "gtt", "alerts")
READING_MODES = ("list", "all_trades", "history", "trades", "preview", "get")

OUTCOME_UNKNOWN = UserError(
    "Order outcome unknown: the connection to Kite Desktop ended before it answered, so this may "
    "or may not have reached Kite. Do not resend it.",
    advice.CHECK_THE_BOOK,
)
_INTERRUPTED = UserError("Kite Desktop stopped before it answered. Try again; that restarts it.")


def may_trade(request: Message) -> bool:
    """Whether it could move money. On a tool that trades, any doubt means yes."""
    match request:
        case {"params": {"name": "plan", "arguments": {"preview": True}}}:
            return False
        case {"method": "tools/call", "params": {"name": tool, "arguments": {"mode": mode}}}:
            return tool in TRADING_TOOLS and mode not in READING_MODES
        case {"method": "tools/call", "params": {"name": tool}}:
            return tool in TRADING_TOOLS
    return False


def interrupted(request: Message) -> bytes:
    return failed(request, OUTCOME_UNKNOWN if may_trade(request) else _INTERRUPTED)


def failed(request: Message, error: UserError) -> bytes:
    """A tool's failure is a result, because clients keep protocol errors from the model."""
    reason = error.for_assistant()
    if request["method"] != "tools/call":
        return error_line(request["id"], INTERNAL_ERROR, reason)
    result: dict[str, object] = {
        "content": [{"type": "text", "text": reason}],
        "isError": True,
        "_meta": error_meta(error.code, str(error)),
    }
    match request:
        case {"params": {"_meta": {"io.modelcontextprotocol/protocolVersion": _}}}:
            result["resultType"] = "complete"
    return rpc_line(id=request["id"], result=result)
