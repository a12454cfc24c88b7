"""Long work that leaves room for the windows, which share the event loop's thread."""

import asyncio
import contextlib
import time
import weakref
from collections.abc import AsyncIterator, Collection, Iterable
from typing import Any, TypeVar

import msgspec
import orjson

T = TypeVar("T")

_SLICE = 0.002  # seconds
_DECODED_AT_ONCE = 200_000  # bytes


async def in_slices(items: Iterable[T]) -> AsyncIterator[T]:
    """The items, with a turn for everything else whenever the loop over them has run a while."""
    due = 0.0
    for item in items:
        if time.perf_counter() > due:
            await asyncio.sleep(0)
            due = time.perf_counter() + _SLICE
        yield item


async def decode_in_slices(json: str | msgspec.Raw) -> Any:
    """JSON of any size, with a long list or object taken a part at a time. Raises ValueError."""
    if len(json) <= _DECODED_AT_ONCE:
        return _decode(json)
    await asyncio.sleep(0)
    # This only finds where each part begins and ends.
    parts = msgspec.json.decode(json, type=dict[str, msgspec.Raw] | list[msgspec.Raw] | str)
    if isinstance(parts, dict):
        return {name: await decode_in_slices(part) async for name, part in in_slices(parts.items())}
    return [_decode(row) async for row in in_slices(parts)] if isinstance(parts, list) else parts


def _decode(json: str | msgspec.Raw) -> Any:
    return orjson.loads(json if isinstance(json, str) else memoryview(json))


def free_in_slices(owner: object, items: Collection[object], at_once: int = 200) -> None:
    """Once `owner` has gone, let its items go a few at a time. Freeing thousands takes a frame.

    `items` may be a live view. None of them may refer to `owner`.
    """
    loop = asyncio.get_running_loop()

    def free_some(kept: list[object]) -> None:
        del kept[-at_once:]
        if kept:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(free_some, kept)

    if len(items) > at_once:
        weakref.finalize(owner, lambda: free_some(list(items))).atexit = False
