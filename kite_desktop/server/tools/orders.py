"""The `orders` tool."""

from typing import Any

from kite_desktop.arguments.types import Arguments, Identifier
from kite_desktop.server import approvals, main_fields, previews
from kite_desktop.server.call import Call
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.paging import Page, PagedRows
from kite_desktop.server.tool import Tool
from kite_desktop.trading.plans.convert import ConvertRequest, propose_conversion
from kite_desktop.trading.proposals.basket import BasketRequest, propose_basket
from kite_desktop.trading.proposals.orders.amendments import (
    CancelRequest,
    ModifyRequest,
    propose_cancellation,
    propose_modification,
)
from kite_desktop.trading.proposals.orders.requests import PlaceRequest, propose_order
from kite_desktop.trading.proposals.proposal import Proposal

tool = Tool(
    "orders",
    "Orders",
    "Today's orders. The user approves each change. Never repeat one.",
    changes_things=True,
)


class OneOrder(Arguments):
    order_id: Identifier


class OneApproval(Arguments):
    approval_id: Identifier


@tool.mode("list")
async def list_orders(call: Call, arguments: PagedRows) -> Page:
    """The order book, paged."""
    return arguments.page(await call.kite.orders())


@tool.mode("history")
async def history(call: Call, arguments: OneOrder) -> Shortenable:
    """One order's states. The last is current."""
    return main_fields.ORDER_STATES.of(await call.kite.order_history(arguments.order_id))


@tool.mode("trades")
async def trades(call: Call, arguments: OneOrder) -> Shortenable:
    """One order's fills."""
    return main_fields.TRADES.of(await call.kite.order_trades(arguments.order_id))


@tool.mode("all_trades")
async def all_trades(call: Call, arguments: PagedRows) -> Page:
    """Today's fills, paged."""
    return arguments.page(await call.kite.trades())


@tool.mode("place")
async def place(call: Call, arguments: PlaceRequest) -> Proposal:
    """Propose an order."""
    return await propose_order(call.account, arguments)


@tool.mode("modify")
async def modify(call: Call, arguments: ModifyRequest) -> Proposal:
    """Propose a new quantity, type, price or validity. What is omitted stays."""
    return await propose_modification(call.account, arguments)


@tool.mode("cancel")
async def cancel(call: Call, arguments: CancelRequest) -> Proposal:
    """Propose cancelling an order."""
    return await propose_cancellation(call.account, arguments)


@tool.mode("convert")
async def convert(call: Call, arguments: ConvertRequest) -> Proposal:
    """Propose moving a position to another product, with its stops."""
    return await propose_conversion(call.account, arguments)


@tool.mode("approval_status", needs_login=False)
async def approval_status(call: Call, arguments: OneApproval) -> dict[str, Any]:
    """Wait up to 45 s for the outcome of an order, GTT or alert proposal."""
    return await approvals.approval_status(call, arguments.approval_id)


@tool.mode("preview")
async def preview(call: Call, arguments: PlaceRequest | BasketRequest) -> dict[str, Any]:
    """Value, margin, charges, payoff and warnings for an order or `legs`. Sends nothing."""
    account = call.account
    proposal = await (
        propose_basket(account, arguments)
        if isinstance(arguments, BasketRequest)
        else propose_order(account, arguments)
    )
    return await previews.preview(call, proposal)


@tool.mode("basket")
async def basket(call: Call, arguments: BasketRequest) -> Proposal:
    """Propose up to 20 orders under one approval. Hedges fill before the shorts they cover go."""
    return await propose_basket(call.account, arguments)
