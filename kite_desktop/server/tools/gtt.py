"""The `gtt` tool."""

from kite_desktop.server.call import Call
from kite_desktop.server.paging import Page, PagedRows
from kite_desktop.server.tool import Tool
from kite_desktop.trading.proposals.gtts.requests import (
    DeleteGttRequest,
    ModifyGttRequest,
    PlaceGttRequest,
    propose_gtt,
    propose_gtt_change,
    propose_gtt_deletion,
)
from kite_desktop.trading.proposals.proposal import Proposal

tool = Tool(
    "gtt",
    "GTT orders",
    "Limit orders that Kite places when a price is reached. The user approves each write.",
    changes_things=True,
)


@tool.mode("list")
async def list_gtts(call: Call, arguments: PagedRows) -> Page:
    """Paged. `triggered` does not mean placed or filled: see each order's `result`."""
    return arguments.page(await call.kite.gtts())


@tool.mode("place")
async def place(call: Call, arguments: PlaceGttRequest) -> Proposal:
    """Propose a single trigger, or a two-leg one where either cancels the other."""
    return await propose_gtt(call.account, arguments)


@tool.mode("modify")
async def modify(call: Call, arguments: ModifyGttRequest) -> Proposal:
    """Propose a change. What is omitted stays."""
    return await propose_gtt_change(call.account, arguments)


@tool.mode("delete")
async def delete(call: Call, arguments: DeleteGttRequest) -> Proposal:
    """Propose deleting one."""
    return await propose_gtt_deletion(call.account, arguments)
