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
from kite_desktop.server.uncollected import Uncollected
from kite_desktop.trading.approval.approval import Caller
from kite_desktop.trading.service import Trading

_CANCEL_IN_SILENCE = ("gemini-cli", "opencode")  # Esc in these clients may send no cancellation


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
    max_reply: int | None = None  # bytes of text, in a reply for which no limit was stated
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
        introduction = self.request.session.client_params
        name = introduction.client_info.name if introduction else ""
        return self.client.calls_begun > self.number or name.startswith(_CANCEL_IN_SILENCE)

    @property
    def caller(self) -> Caller:
        introduction = self.request.session.client_params
        info = introduction.client_info if introduction else None
        name = plain(info.title or info.name, 60) if info else ""
        return Caller(name or "An unnamed client", self.client)
