"""What a tool's handler is given."""

from dataclasses import dataclass, field
from typing import Any

from mcp.server.context import ServerRequestContext

from kite_desktop.accounts.account import Account
from kite_desktop.accounts.profiles import Profiles
from kite_desktop.base.text import plain
from kite_desktop.broker.client import Kite
from kite_desktop.history.recorder import Recorder
from kite_desktop.history.service import History
from kite_desktop.server.quirks import Quirks, quirks_of
from kite_desktop.server.uncollected import Uncollected
from kite_desktop.trading.approval.approval import Caller
from kite_desktop.trading.service import Trading


@dataclass(frozen=True)
class Services:
    profiles: Profiles
    trading: Trading
    recorder: Recorder
    history: History


@dataclass(eq=False)
class Client:
    """One connection, and the terms that it was opened on."""

    profile: str
    read_only: bool = False
    excluded: frozenset[str] = frozenset()
    max_reply: int | None = None  # as given to --max-reply
    calls_in_flight: int = field(default=0, init=False)
    calls_begun: int = field(default=0, init=False)
    uncollected: Uncollected = field(default_factory=Uncollected, init=False)


RequestContext = ServerRequestContext[Client, Any]


@dataclass(frozen=True)
class Call:
    services: Services
    account: Account
    request: RequestContext
    arrived_at: float  # on the account's monotonic clock
    number: int  # among its connection's calls
    outcomes_given: set[str] = field(default_factory=set)  # the approvals that its result is of

    @property
    def client(self) -> Client:
        return self.request.lifespan_context

    @property
    def kite(self) -> Kite:
        return self.account.kite

    @property
    def may_be_abandoned(self) -> bool:
        """Whether its client may have stopped waiting for the reply without telling us."""
        return self.client.calls_begun > self.number or self._quirks.cancels_in_silence

    @property
    def max_reply(self) -> int | None:
        """The most bytes of text in a reply for which no limit was stated. None has no bound."""
        chosen = self.client.max_reply
        return self._quirks.max_reply if chosen is None else chosen or None

    @property
    def caller(self) -> Caller:
        introduction = self.request.session.client_params
        info = introduction.client_info if introduction else None
        name = plain(info.title or info.name, 60) if info else ""
        return Caller(name or "An unnamed client", self.client)

    @property
    def _quirks(self) -> Quirks:
        introduction = self.request.session.client_params
        return quirks_of(introduction.client_info.name if introduction else "")
