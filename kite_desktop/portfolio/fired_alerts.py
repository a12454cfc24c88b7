"""Alerts that have fired, and when."""

import asyncio
import contextlib
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from kite_desktop.accounts.account import Account
from kite_desktop.broker.errors import KiteError
from kite_desktop.broker.models.alert import StoredAlert

_MOST_LOOKED_UP = 8  # so that their histories fit in one second of Kite's rate limit


class FiredAlert(NamedTuple):
    alert: StoredAlert
    at: datetime


async def fired_since(
    account: Account, alerts: Iterable[StoredAlert], since: datetime
) -> list[FiredAlert]:
    """Latest first. Firing updates an alert, but so does an edit: its history tells them apart."""
    updated = [
        FiredAlert(it, it.updated_at)
        for it in alerts
        if it.alert_count and it.updated_at and it.updated_at >= since
    ]
    updated.sort(key=lambda it: it.at, reverse=True)

    async def dated(guess: FiredAlert) -> FiredAlert:
        with contextlib.suppress(KiteError):
            firings = await account.parsed.alert_history(guess.alert.uuid)
            moments = [it.created_at for it in firings if it.created_at]
            return guess._replace(at=max(moments, default=guess.at))
        return guess

    found = [*await asyncio.gather(*map(dated, updated[:_MOST_LOOKED_UP]))]
    found += updated[_MOST_LOOKED_UP:]
    return sorted((it for it in found if it.at >= since), key=lambda it: it.at, reverse=True)
