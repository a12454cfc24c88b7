"""A small JSON file of what the app has done already, which it could do again without harm."""

import asyncio
import logging
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from kite_desktop.base.files import write_atomically

M = TypeVar("M", bound=BaseModel)

log = logging.getLogger(__name__)


class StateFile(Generic[M]):
    """One that is absent or damaged starts afresh. One of a later format is left as it is."""

    def __init__(self, file: Path, model: type[M]) -> None:
        self.state = model()
        self._file = file
        self._saving = asyncio.Lock()
        self._is_too_new = False
        try:
            self.state = model.model_validate_json(file.read_bytes())
        except ValidationError as error:
            self._is_too_new = any(it["loc"] == ("format",) for it in error.errors())
        except OSError:
            pass

    async def save(self) -> None:
        """It never fails: on a full disk, the state lasts until the app quits."""
        if self._is_too_new:
            return
        async with self._saving:
            content = self.state.model_dump_json(indent=2).encode() + b"\n"
            try:
                await asyncio.to_thread(write_atomically, self._file, content)
            except OSError as error:
                log.warning("%s was not saved: %s", self._file.name, error)
