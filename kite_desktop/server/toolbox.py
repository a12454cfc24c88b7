"""Which tools a connection has."""

from collections.abc import Iterable

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.server.call import RequestContext
from kite_desktop.server.tool import Tool
from kite_desktop.server.tools import (
    alerts,
    gtt,
    help,
    history,
    insights,
    market,
    mutual_funds,
    orders,
    plan,
    portfolio,
    read_only,
    session,
    views,
)

FULL = (
    portfolio.tool,
    orders.tool,
    plan.tool,
    gtt.tool,
    market.tool,
    alerts.tool,
    mutual_funds.tool,
    session.tool,
    insights.tool,
    history.tool,
    help.tool,
    views.tool,
)
READ_ONLY = tuple(read_only.tools)


def offered(request: RequestContext, *, is_read_only: bool) -> dict[str, Tool]:
    excluded = request.lifespan_context.excluded
    return {
        tool.name: tool
        for tool in (READ_ONLY if is_read_only else FULL)
        if tool.modes_without(excluded) and tool.is_offered(request)
    }


def exclusions(names: Iterable[str]) -> frozenset[str]:
    """Raises InvalidInput for an unknown name: a typo must not leave a tool switched on."""
    excluded = frozenset(name.strip().lower() for name in names) - {""}
    known = [tool.name for tool in FULL + READ_ONLY]
    if unknown := excluded.difference(known):
        raise InvalidInput(
            f"There is no tool named {plain(', '.join(sorted(unknown)))} to exclude. "
            f"The tools are {', '.join(known)}."
        )
    return excluded
