"""The `portfolio` tool."""

from typing import Annotated, Literal

from kite_desktop.arguments.types import LOWER, Arguments
from kite_desktop.broker.models.row import Row
from kite_desktop.server.call import Call
from kite_desktop.server.paging import Page, PagedRows
from kite_desktop.server.tool import Tool

tool = Tool("portfolio", "Portfolio", "Read the account.")


class Holdings(PagedRows):
    or_else = ", or get every holding in one call with insights holdings."

    type: Annotated[Literal["full", "summary", "compact"], LOWER] = "full"


@tool.mode("profile")
async def profile(call: Call, _: Arguments) -> Row:
    """The user's id, name, exchanges and products."""
    return await call.kite.profile()


@tool.mode("margins")
async def margins(call: Call, _: Arguments) -> Row:
    """Funds by segment. `net` is what can be spent."""
    return await call.kite.margins()


@tool.mode("holdings")
async def holdings(call: Call, arguments: Holdings) -> Page:
    """Long-term holdings, paged. `quantity` leaves out T1, pledged and MTF shares."""
    match arguments.type:
        case "summary":
            return await call.kite.holdings_summary()
        case "compact":
            return arguments.page(await call.kite.compact_holdings())
        case "full":
            return arguments.page(await call.kite.holdings())


@tool.mode("positions")
async def positions(call: Call, arguments: PagedRows) -> Page:
    """Paged rows with `view`: `day` is today's trading, `net` the exposure. Never sum the two."""
    return arguments.page(in_one_list(await call.kite.positions()), always=("view",))


def in_one_list(views: dict[str, list[Row]]) -> list[Row]:
    return [row | {"view": view} for view, rows in views.items() for row in rows]
