"""The first line of every connection to the tray, and the tray's answer.

A command sends one JSON line, `{"link": 1, "ask": ..., "profile": NAME or null, ...}`. The tray
answers `{"ok": true, ...}` or `{"ok": false, "error": TEXT, "exit_code": N}`.

ask      also sends                            the answer carries
mcp      read_only, exclude, wait_for_login,   profile; MCP lines follow in both directions
         max_reply
status                                         status
login                                          url (null if logged in); then a second answer: status
logout                                         status
doctor                                         checks, report
import   files, undo                           profile, undone; then answers for each file, and gaps
show     practice, background, has_display     stepping_aside: this tray is quitting for the caller
quit                                           nothing; the tray then quits

Nothing here approves an order or carries a secret.
"""

from kite_desktop.base.errors import InvalidInput, UserError

LINK_VERSION = 1

USUAL_MAX_REPLY = 24_000  # bytes; chat clients cut what is much longer

EXIT_FAILED = 1
EXIT_USAGE = 2
EXIT_NOT_LOGGED_IN = 3


def exit_code_for(error: UserError) -> int:
    return EXIT_USAGE if isinstance(error, InvalidInput) else EXIT_FAILED


ERROR_META = "kite-desktop/error"


def error_meta(code: str, for_person: str) -> dict[str, dict[str, str]]:
    """The `_meta` of a tool's error, for clients that show it to a person, not to a model."""
    return {ERROR_META: {"code": code, "message": for_person}}
