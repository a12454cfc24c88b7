"""`kite orders`: an ordinary MCP client, so its orders meet the same gate and dialog."""

import contextlib
import sys
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from kite_desktop.base import advice
from kite_desktop.base.errors import LoginRequired, UserError
from kite_desktop.base.executables import kite_command
from kite_desktop.base.text import plain
from kite_desktop.broker.models.order import CASH_EXCHANGES
from kite_desktop.catalog.instrument import unprefixed
from kite_desktop.finance.rupees import json_number
from kite_desktop.link.dial import TrayRefused
from kite_desktop.link.mcp_client import ClientError, McpClient
from kite_desktop.link.protocol import EXIT_FAILED, EXIT_NOT_LOGGED_IN, EXIT_USAGE

CLIENT_NAME = "kite command line"

_DRY_RUN = "This was a dry run. Nothing was sent."
_PLAN_ENDINGS = {
    "preview": _DRY_RUN,
    "handed_over": "Not done yet: finish it on Kite's page.",
    "incomplete": "Not every step went through, and nothing was undone. Check what you now hold.",
}


def place(
    *,
    profile: str | None,
    instrument: str,
    side: str,
    quantity: int,
    order_type: str,
    price: Decimal | None,
    trigger_price: Decimal | None,
    product: str | None,
    dry_run: bool,
) -> int:
    exchange, symbol = unprefixed(None, instrument)
    prices = {"price": price, "trigger_price": trigger_price}
    order: dict[str, object] = {
        "exchange": exchange,
        "tradingsymbol": symbol,
        "transaction_type": side,
        "quantity": quantity,
        "order_type": order_type,
        "product": product or ("CNC" if exchange in CASH_EXCHANGES else "NRML"),
        **{name: json_number(value) for name, value in prices.items() if value is not None},
    }
    with _connected(profile) as client:
        if dry_run:
            _print_preview(client.call_tool("orders", {"mode": "preview", **order}))
        else:
            _print_outcome(_outcome(_propose(client, "orders", {"mode": "place", **order})))
    return 0


def exit_positions(
    *,
    profile: str | None,
    instruments: list[str],
    underlying: str | None,
    every: bool,
    product: str | None,
    fraction: float | None,
    price: Decimal | None,
    dry_run: bool,
) -> int:
    if sum(map(bool, (instruments, underlying, every))) != 1:
        raise TrayRefused("Give instruments, --underlying or --all: one of them.", EXIT_USAGE)
    given = {
        "mode": "exit",
        "instruments": instruments or None,
        "underlying": underlying,
        "all": every,
        "product": product,
        "fraction": fraction,
        "price": None if price is None else json_number(price),
        "preview": dry_run,
    }
    request = {name: value for name, value in given.items() if value is not None}
    with _connected(profile) as client:
        plan = client.call_tool("plan", request) if dry_run else _propose(client, "plan", request)
    _print_outcome("\n".join(_plan_lines(plan)))
    return EXIT_FAILED if plan["status"] == "incomplete" else 0


@contextlib.contextmanager
def _connected(profile: str | None) -> Iterator[McpClient]:
    choice = [] if profile is None else [f"--profile={profile}"]
    client = McpClient([*kite_command(), *choice, "mcp"], CLIENT_NAME)
    try:
        with client:
            yield client
    except ClientError as error:
        raise TrayRefused(str(error), _exit_code(client, error)) from None


def _plan_lines(plan: dict[str, Any]) -> Iterator[str]:
    yield plain(plan.get("headline") or plan["note"].partition(", so ")[0] + ".")
    yield from (f"  {plain(step, 500)}" for step in plan.get("steps", ()))
    yield from (f"Left out: {plain(each, 500)}" for each in plan.get("left_out", ()))
    yield from (f"Warning: {plain(each, 500)}" for each in plan.get("warnings", ()))
    if ending := _PLAN_ENDINGS.get(plan["status"]):
        yield ending


def _exit_code(client: McpClient, error: ClientError) -> int:
    if error.code == LoginRequired.code:
        return EXIT_NOT_LOGGED_IN
    return EXIT_USAGE if client.exit_code == EXIT_USAGE else EXIT_FAILED


def _propose(client: McpClient, tool: str, arguments: Mapping[str, object]) -> dict[str, Any]:
    try:
        print(
            "Proposing it for your approval in Kite Desktop. Ctrl+C withdraws it.", file=sys.stderr
        )
        return client.propose(tool, arguments)
    except KeyboardInterrupt:
        print(
            "\nWithdrawn, unless you had already approved it. If you had, check the order book.",
            file=sys.stderr,
        )
        raise


def _print_outcome(outcome: str) -> None:
    try:
        print(outcome)
    except BrokenPipeError:
        print(outcome, file=sys.stderr)  # or a placed order would end in silence
        raise


def _outcome(result: dict[str, Any]) -> str:
    if result.get("status") == "handed_over":
        return "Not placed yet: finish it on Kite's order page."
    order = f"{plain(result['order_id'])} (tag {plain(result['tag'])})"
    seen = result.get("last_seen", {})
    if seen.get("status") == "REJECTED":
        reason = plain(seen.get("status_message", "Kite gave no reason."))
        raise UserError(f"Order {order} was rejected: {reason}")
    return f"Kite accepted order {order}.\n{advice.NOT_YET_FILLED.for_person}"


def _print_preview(preview: dict[str, Any]) -> None:
    print(plain(preview["headline"]))
    print(plain(preview["subject"]))
    tables = [table for table in (preview["details"], preview["context"]) if table]
    width = max((len(label) for table in tables for label in table), default=0)
    for table in tables:
        print()
        for label, text in table.items():
            print(f"  {plain(label):<{width}}  {plain(text)}")
    print()
    for warning in preview["warnings"]:
        print(f"Warning: {plain(warning)}")
    print(_DRY_RUN)
