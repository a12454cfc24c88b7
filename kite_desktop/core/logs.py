"""The tray's log: redacted, rotating, and in the state folder."""

import functools
import logging
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.base.redaction import redact
from kite_desktop.core.core import Core
from kite_desktop.trading.journal.entry import Entry

LOG_FILE = "kite-desktop.log"

log = logging.getLogger(__name__)


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def start_logging(folder: Path) -> None:
    handler = RotatingFileHandler(folder / LOG_FILE, "a", 2**20, 2, "utf-8", delay=True)
    handler.setFormatter(_RedactingFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    # Libraries log URLs and message bodies below WARNING.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("kite_desktop").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # Its own fallback, on a full disk say, prints the record unredacted.
    logging.raiseExceptions = False

    def log_crash(error: BaseException | None) -> None:
        log.critical("Uncaught error", exc_info=error)
        print(redact(f"{error!r}. See {folder / LOG_FILE}."), file=sys.stderr)

    sys.excepthook = lambda _type, error, _traceback: log_crash(error)
    threading.excepthook = lambda crash: log_crash(crash.exc_value)


def record_events(core: Core) -> None:
    """Log logins and outcomes, but not what was traded: people attach logs to bug reports."""
    core.profiles.opened.connect(_record_logins)
    core.logins.failed.connect(_record_failed_login)
    core.trading.journal.changed.connect(_record_outcome)


def _record_logins(account: Account) -> None:
    session = account.session
    session.changed.connect(lambda: log.info("Profile %s: %s", account.name, session.status))


def _record_failed_login(account: Account, error: UserError) -> None:
    log.warning("Profile %s: the login failed. %s", account.name, error)


def _record_outcome(entry: Entry) -> None:
    if entry.is_finished:
        operations = ", ".join(dict.fromkeys(it.operation for it in entry.attempts))
        _record_once(f"Profile {entry.profile}: approval {entry.id} ({operations}): {entry.status}")


@functools.lru_cache  # an entry is saved at each fill, mostly with the status that it had
def _record_once(line: str) -> None:
    log.info(line)
