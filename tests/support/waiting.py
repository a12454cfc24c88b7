import asyncio
import inspect
import time

TIMEOUT = 30


async def eventually(condition, timeout=TIMEOUT):
    """Return the condition's first truthy value. The condition may be async."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        assert time.monotonic() < deadline, f"never happened: {inspect.getsource(condition)}"
        await asyncio.sleep(0.005)


def wait_until(condition, timeout=TIMEOUT):
    """`eventually`, for tests with no event loop."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"never happened: {inspect.getsource(condition)}"
        time.sleep(0.01)
    return value
