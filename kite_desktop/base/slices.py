"""Long loops that leave room for the windows, which share the event loop's thread."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

T = TypeVar("T")

_SLICE = 0.002  # seconds


async def in_slices(items: Iterable[T]) -> AsyncIterator[T]:
    """The items, with a turn for everything else whenever the loop over them has run a while."""
    due = 0.0
    for item in items:
        if time.perf_counter() > due:
            await asyncio.sleep(0)
            due = time.perf_counter() + _SLICE
        yield item
