"""The only way that a write reaches Kite. Only the executor may import this."""

from typing import Any

from kite_desktop.broker.client import Kite
from kite_desktop.broker.rate_limiter import Turn
from kite_desktop.broker.writes import Write


class Dispatch:
    """A write as the very request that will carry it, under the login of this moment."""

    def __init__(self, kite: Kite, write: Write) -> None:
        self._kite = kite
        if write.method == "DELETE":
            self._request = kite.prepare(write.method, write.path, query=write.fields)
        else:
            self._request = kite.prepare(write.method, write.path, form=dict(write.fields))

    async def send_once(self, turn: Turn) -> Any:
        """Kite has no idempotency key, so a write is never retried: that would be a second order.

        Raises Uncertain if it may have gone through. Any other UserError means that it did not.
        """
        return await self._kite.send(self._request, turn)
