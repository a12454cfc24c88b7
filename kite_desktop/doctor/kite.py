"""Checks that ask Kite."""

import asyncio
import contextlib
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.broker.models.user import User
from kite_desktop.broker.quotes import Detail
from kite_desktop.doctor.assumptions.monitor import AssumptionMonitor
from kite_desktop.doctor.assumptions.outcome import TITLE, disagreement
from kite_desktop.doctor.check import DEVELOPER_SITE, Check, LogIn, OpenPage, OpenSite

_TIMEOUT = 4.0
_TIMEOUT_FOR_EVERYTHING = 20.0
_TOLERATED_DRIFT = timedelta(seconds=30)
_CHECK_THE_LINE = "Check the internet connection, and this profile's proxy if it has one."


async def checks(account: Account, monitor: AssumptionMonitor) -> list[Check]:
    try:
        async with account.clock.timeout(_TIMEOUT):
            if not await account.current_login():
                return [_logged_out(account)]
            user, _ = await asyncio.gather(account.parsed.user(), _ask_for_a_quote(account))
    except TimeoutError:
        detail = f"Kite did not answer within {_TIMEOUT:g} seconds."
        return [Check("Login", "failed", detail, _CHECK_THE_LINE)]
    except UserError as error:
        if account.session.status == "expired":
            return [_logged_out(account)]
        return [Check("Login", "failed", str(error), _CHECK_THE_LINE)]
    detail = f"Kite accepts the login of profile '{account.name}', as {user.user_id}."
    found = [Check("Login", "ok", detail), _plan(account), *_clock(account), _depository(user)]
    return found + await _assumptions(account, monitor)


async def _assumptions(account: Account, monitor: AssumptionMonitor) -> list[Check]:
    try:
        async with account.clock.timeout(_TIMEOUT_FOR_EVERYTHING):
            outcome = await monitor.check(account, notify=False)
    except (TimeoutError, UserError) as error:
        reason = error.reason if isinstance(error, UserError) else "Kite did not answer in time."
        return [Check(TITLE, "warning", f"Not checked. {reason}", "Check again shortly.")]
    earlier = [name for name in monitor.broken(account) if name not in outcome.broken]
    found = [disagreement(name, "found earlier, with nothing to compare now") for name in earlier]
    return found + outcome.as_checks() or [Check(TITLE, "ok", outcome.agreement)]


async def _ask_for_a_quote(account: Account) -> None:
    """Request a quote, so that `quotes.in_plan` says whether the plan has them."""
    with contextlib.suppress(UserError):
        await account.quotes.get(["NSE:INFY"], Detail.LTP)


def _logged_out(account: Account) -> Check:
    profile = f"Profile '{account.name}'"
    if account.has_no_app:
        detail = f"{profile} has no API key and secret, so it works only from imported statements."
        remedy = "For live figures and orders, add a Kite app to it under Accounts."
        return Check("Login", "warning", detail, remedy, (OpenPage("accounts"),))
    return Check(
        "Login",
        "failed",
        f"{profile} is logged out, so its plan, the clock and the depository were not checked.",
        f"Choose Log in from the tray icon, or run `kite --profile {account.name} login`.",
        (LogIn(),),
    )


def _plan(account: Account) -> Check:
    if account.quotes.in_plan:
        return Check("Plan", "ok", "Quotes and candles are included.")
    if account.quotes.in_plan is None:
        return Check("Plan", "warning", "Kite gave no answer about quotes.", "Check again shortly.")
    return Check(
        "Plan",
        "warning",
        "The free Personal plan has no quotes or candles. Everything else works.",
        "If you want them, create a paid Connect app at developers.kite.trade.",
        (DEVELOPER_SITE,),
    )


def _clock(account: Account) -> list[Check]:
    """Our clock against Kite's, or nothing if Kite's reply had no usable date."""
    if not (reply := account.kite.transport.last_dated_reply):
        return []
    header, ours = reply
    try:
        drift = ours - parsedate_to_datetime(header).replace(tzinfo=UTC)
    except ValueError:
        return []
    if abs(drift) <= _TOLERATED_DRIFT:
        return [Check("Clock", "ok", "It agrees with Kite's.")]
    gap = timedelta(seconds=round(abs(drift).total_seconds()))
    detail = (
        f"This computer's clock is {gap} {'ahead of' if drift > timedelta() else 'behind'} Kite's."
    )
    remedy = "Turn on automatic date and time in the system's settings, and check the time zone."
    return [Check("Clock", "failed", detail, remedy)]


def _depository(user: User) -> Check:
    if user.has_ddpi:
        return Check("Depository", "ok", "Holdings can be sold without a daily authorisation.")
    return Check(
        "Depository",
        "warning",
        "Kite reports no DDPI or POA, so selling holdings needs your CDSL TPIN each day.",
        "Kite Desktop offers that page when a sale needs it. To skip it, and for sell GTTs that "
        "fire while you are away, activate DDPI in Zerodha's Console.",
        (OpenSite("console.zerodha.com"),),
    )
