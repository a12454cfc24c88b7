"""Checks of what the app keeps on disk."""

import asyncio
from datetime import timedelta
from pathlib import Path

from kite_desktop.accounts.account import Account
from kite_desktop.base.database import StorageError
from kite_desktop.base.text import counted
from kite_desktop.doctor.check import DEVELOPER_SITE, Check, OpenPage
from kite_desktop.doctor.computer import write_fault
from kite_desktop.finance.rupees import grouped
from kite_desktop.trading.journal.store import Filter
from kite_desktop.trading.service import Trading

_REFUSAL_MATTERS_FOR = timedelta(days=7)
_ADVICE_IN_A_REFUSAL = "whitelisted static IP"


def catalog(account: Account) -> Check:
    catalog, name = account.catalog, "Instruments"
    if index := catalog.index:
        held = f"{grouped(index.size)} listed, as of {index.loaded_at:%d %b, %H:%M} IST."
    else:
        held = "There is no instrument list yet."
    if catalog.is_current:
        return Check(name, "ok", held)
    if catalog.progress is not None:
        return Check(name, "warning", f"{held} Today's is downloading.", "Check again in a minute.")
    if catalog.failure:
        remedy = "Check the internet connection and free disk space. Kite Desktop keeps retrying."
        return Check(name, "warning" if index else "failed", f"{held} {catalog.failure}", remedy)
    return Check(name, "warning", "Today's list is not loaded.", "Log in, which loads it.")


async def journal(trading: Trading, folder: Path) -> Check:
    if fault := await asyncio.to_thread(write_fault, folder):
        remedy = "Free some disk space. Until then reading works, but nothing can be traded."
        return Check("Journal", "failed", fault, remedy)
    try:
        await trading.follower.recover()
        await trading.journal.lines(Filter(), 1)
    except StorageError as error:
        remedy = (
            "Nothing can be traded until you free some disk space or move a damaged file aside."
        )
        return Check("Journal", "failed", str(error), remedy)
    if unknown := trading.journal.unsettled():
        return Check(
            "Journal",
            "warning",
            f"{counted(len(unknown), 'attempt')} may or may not have gone through.",
            "Look in Kite's order book, then dismiss each one under Activity.",
            (OpenPage("activity"),),
        )
    return Check("Journal", "ok", "Readable, with no outcome unknown.")


async def address_refusal(trading: Trading, account: Account) -> list[Check]:
    """Whether Kite lately refused an order for its IP address. Empty if the journal can't say."""
    name = "Static IP"
    if not account.route.static_ip:
        return [Check(name, "ok", "Not needed: you finish orders on Kite's own page.")]
    refusals = Filter(_ADVICE_IN_A_REFUSAL, account.name)
    try:
        lines = await trading.journal.lines(refusals, 1)
        entry = await trading.journal.get(lines[0].id) if lines else None
    except StorageError:
        return []
    said = next(filter(None, (it.address_refusal for it in entry.attempts)), "") if entry else ""
    if not (entry and said and account.clock.now() - entry.created_at < _REFUSAL_MATTERS_FOR):
        return [Check(name, "ok", "Kite has refused no order for its IP address this week.")]
    detail = f"On {entry.created_at:%d %b at %H:%M} IST Kite refused an order: {said}"
    remedy = (
        "Unless you have since, whitelist that address at developers.kite.trade, set a fixed-IP "
        "proxy, or untick 'Send orders straight to Kite' in Settings."
    )
    return [Check(name, "warning", detail, remedy, (DEVELOPER_SITE, OpenPage("settings")))]
