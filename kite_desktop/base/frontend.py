"""What the core needs from the person's desktop. The Qt front end provides it."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Notice:
    """A notification. Only the title shows on a locked screen, so it holds no amounts."""

    title: str
    body: str
    log_in_to: str | None = None  # a click starts this profile's login


@dataclass(frozen=True)
class Offer:
    """A yes-or-no question about a next step."""

    title: str
    body: str
    accept_label: str


class Frontend(Protocol):
    @property
    def has_display(self) -> bool: ...

    def notify(self, notice: Notice) -> None: ...

    async def offer(self, offer: Offer) -> bool:
        """Whether the person accepts. Cancelling the call takes the question away."""

    async def open_url(self, url: str) -> bool:
        """Whether a browser could be started."""


class HeadlessFrontend:
    """For a machine with no display."""

    has_display = False

    def notify(self, notice: Notice) -> None:
        pass

    async def offer(self, offer: Offer) -> bool:
        return False

    async def open_url(self, url: str) -> bool:
        return False
