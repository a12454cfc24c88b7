"""A rest for a person whose assistant keeps proposing after being declined."""

from collections import deque
from datetime import datetime, timedelta

from kite_desktop.base import advice
from kite_desktop.base.clock import Clock
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.signals import Signal
from kite_desktop.trading.errors import ApprovalFailed

_DECLINES = 5
_WITHIN = timedelta(minutes=2)
_REST = timedelta(minutes=5)


class Cooldown:
    """By profile, since a client can reconnect under any name."""

    def __init__(self, clock: Clock, frontend: Frontend) -> None:
        self.changed: Signal[[]] = Signal()
        self._clock = clock
        self._frontend = frontend
        self._declines: dict[str, deque[datetime]] = {}
        self._until: dict[str, datetime] = {}

    def until(self, profile: str) -> datetime | None:
        until = self._until.get(profile)
        return until if until and self._clock.now() < until else None

    def check(self, profile: str) -> None:
        if until := self.until(profile):
            raise ApprovalFailed("busy", "", advice.HELD_OFF.about(f"{until:%H:%M}"))

    def count_decline(self, profile: str, client: str) -> None:
        now = self._clock.now()
        declines = self._declines.setdefault(profile, deque(maxlen=_DECLINES))
        declines.append(now)
        if len(declines) == _DECLINES and now - declines[0] <= _WITHIN and not self.until(profile):
            self._until[profile] = now + _REST
            body = (
                f"You declined {_DECLINES} in a row, the last from {client}. For five minutes only "
                "cancellations and exits will ask you. End this early from the tray menu."
            )
            self._frontend.notify(Notice("New proposals are on hold", body))
            self.changed.emit()

    def count_approval(self, profile: str) -> None:
        self._declines.pop(profile, None)

    def release(self, profile: str) -> None:
        self._declines.pop(profile, None)
        self._until.pop(profile, None)
        self.changed.emit()
