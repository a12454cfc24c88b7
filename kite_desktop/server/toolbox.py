"""Which tools a connection has."""

from collections.abc import Iterable

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.server.call import RequestContext
from kite_desktop.server.tool import Tool


class Toolbox:
    """Every tool. The first one made imports them, which is slow enough for a thread."""

    def __init__(self) -> None:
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

        self.full = (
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
        self.read_only = tuple(read_only.tools)
        self.all = self.full + self.read_only

    def offered(self, request: RequestContext, *, is_read_only: bool) -> dict[str, Tool]:
        excluded = request.lifespan_context.excluded
        return {
            tool.name: tool
            for tool in (self.read_only if is_read_only else self.full)
            if tool.modes_without(excluded) and tool.is_offered(request)
        }

    def exclusions(self, names: Iterable[str]) -> frozenset[str]:
        """Raises InvalidInput for an unknown name: a typo must not leave a tool switched on."""
        excluded = frozenset(name.strip().lower() for name in names) - {""}
        known = [tool.name for tool in self.all]
        if unknown := excluded.difference(known):
            raise InvalidInput(
                f"There is no tool named {plain(', '.join(sorted(unknown)))} to exclude. "
                f"The tools are {', '.join(known)}."
            )
        return excluded
