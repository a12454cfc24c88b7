"""Keeping the account between runs."""

import itertools
import logging
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from kite_desktop.base.files import write_atomically
from kite_desktop.practice.account.state import Account
from kite_desktop.practice.protocol import Fields

log = logging.getLogger(__name__)


class _Saved(Fields):
    version: Literal[1]
    account: Account


def load(path: Path) -> Account | None:
    """The saved account, if any. A file that can't be understood is set aside."""
    try:
        return _Saved.model_validate_json(path.read_bytes()).account
    except FileNotFoundError:
        return None
    except ValidationError:
        names = (path.with_name(f"{path.name}.damaged-{n}") for n in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        log.warning("The practice account could not be read, so it starts afresh. Kept %s", kept)
        return None


def save(path: Path, account: Account) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    saved = _Saved(version=1, account=account)
    write_atomically(path, saved.model_dump_json(exclude_defaults=True).encode())
