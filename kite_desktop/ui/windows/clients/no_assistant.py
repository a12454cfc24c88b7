"""Help for someone who has no assistant's app yet."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, label, row
from kite_desktop.ui.windows.controls import action, section
from kite_desktop.ui.windows.link_button import LinkButton
from kite_desktop.ui.windows.status_line import StatusLine

_DOWNLOADS = {
    "Get Claude": "https://claude.ai/download",
    "Get Cursor": "https://cursor.com/downloads",
    "Get VS Code": "https://code.visualstudio.com/download",
}
_ADVICE = (
    "An assistant in a browser or on a phone can't reach this computer. Install one of these, or "
    "any that is listed below, and open it once."
)


def no_assistant_card(core: Core, look_again: Callable[[], None]) -> QFrame:
    status = StatusLine()
    links = (LinkButton(core, text, url, status) for text, url in _DOWNLOADS.items())
    return section(
        label("No assistant was found on this computer", "strong"),
        label(_ADVICE),
        row(*links, STRETCH, action("Look again", look_again, "quiet")),
        status,
        role="feature",
    )
