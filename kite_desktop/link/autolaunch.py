"""Connecting to the tray, and launching it first if it isn't running."""

from __future__ import annotations

from kite_desktop.link.dial import Link, NotRunning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kite_desktop.link.framing import Message


def open_link(folder: str, ask: str, profile: str | None, **fields: object) -> tuple[Link, Message]:
    """Greet the tray, launching it if need be. Raises UserError."""

    def attempt() -> tuple[Link, Message]:
        link = Link(folder)
        try:
            return link, link.greet(ask, profile, **fields)
        except BaseException:
            link.close()
            raise

    try:
        return attempt()
    except NotRunning:
        from kite_desktop.link.launch import launch_tray  # slow to import, and seldom needed

    launch_tray(folder)
    return attempt()
