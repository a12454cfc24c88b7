"""The latest call from each client: the only proof that its set-up works."""

from dataclasses import dataclass
from datetime import datetime

from kite_desktop.base.signals import Signal

_MOST_KEPT = 20


@dataclass(frozen=True)
class LatestCall:
    profile: str
    client: str  # as it named itself
    tool: str
    at: datetime


class Callers:
    """Who has called a tool since the tray started."""

    def __init__(self) -> None:
        self.changed: Signal[[]] = Signal()
        self._latest: list[LatestCall] = []

    def note(self, call: LatestCall) -> None:
        whose = call.profile, call.client
        others = [it for it in self._latest if (it.profile, it.client) != whose]
        self._latest = [call, *others][:_MOST_KEPT]
        self.changed.emit()

    def of(self, profile: str) -> list[LatestCall]:
        """Newest first."""
        return [call for call in self._latest if call.profile == profile]
