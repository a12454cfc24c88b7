"""The file that keeps the account between runs."""

import itertools
import logging
from pathlib import Path

from pydantic import Field, ValidationError

from kite_desktop.base.errors import UserError
from kite_desktop.base.files import write_atomically
from kite_desktop.practice.account.state import Account
from kite_desktop.practice.protocol import Fields

_FORMAT = 1

log = logging.getLogger(__name__)


class _Header(Fields):
    version: int = Field(ge=1)


class _Saved(_Header):
    account: Account


def load(path: Path) -> Account | None:
    """The saved account, if any. A damaged file is set aside; a newer one raises UserError."""
    try:
        content = path.read_bytes()
        if _Header.model_validate_json(content).version > _FORMAT:
            raise UserError(
                f"A newer Kite Desktop saved the practice account in {path}.",
                "Upgrade this one, or move that file away to start afresh.",
            )
        return _Saved.model_validate_json(content).account
    except FileNotFoundError:
        return None
    except ValidationError:
        names = (path.with_name(f"{path.name}.damaged-{n}") for n in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        log.warning("The practice account could not be read, so it starts afresh. Kept %s", kept)
        return None


def save(path: Path, account: Account) -> None:
    saved = _Saved(version=_FORMAT, account=account)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, saved.model_dump_json(exclude_defaults=True).encode())
    except OSError as error:  # on a full disk it goes on in memory, and the next save catches up
        log.warning("The practice account was not saved: %s", error)
