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
    """A question about a next step."""

    title: str
    body: str
    accept_label: str
    other_label: str | None = None  # a second thing that may be accepted instead


class Frontend(Protocol):
    """The core's way to reach the person: notifications, questions and the browser."""

    @property
    def has_display(self) -> bool: ...

    def notify(self, notice: Notice) -> None: ...

    async def offer(self, offer: Offer) -> bool:
        """Ask, and return whether the person accepts. Cancelling takes the question away."""

    async def choose(self, offer: Offer) -> str | None:
        """Like `offer`, but it returns the label that was accepted."""

    async def open_url(self, url: str) -> bool:
        """Open the address, and return whether a browser could be started."""


class HeadlessFrontend:
    """The front end of a machine with no display, which shows nothing and declines all."""

    has_display = False

    def notify(self, notice: Notice) -> None:
        pass

    async def offer(self, offer: Offer) -> bool:
        return False

    async def choose(self, offer: Offer) -> str | None:
        return None

    async def open_url(self, url: str) -> bool:
        return False
