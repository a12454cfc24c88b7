"""`kite orders place`: an ordinary MCP client, so its orders meet the same gate and dialog."""

import sys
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
    choice = [] if profile is None else [f"--profile={profile}"]
    client = McpClient([*kite_command(), *choice, "mcp"], CLIENT_NAME)
    try:
        with client:
            if dry_run:
                _print_preview(client.call_tool("orders", {"mode": "preview", **order}))
            else:
                _print_outcome(_propose(client, order))
    except ClientError as error:
        raise TrayRefused(str(error), _exit_code(client, error)) from None
    return 0


def _exit_code(client: McpClient, error: ClientError) -> int:
    if error.code == LoginRequired.code:
        return EXIT_NOT_LOGGED_IN
    return EXIT_USAGE if client.exit_code == EXIT_USAGE else EXIT_FAILED


def _propose(client: McpClient, order: dict[str, object]) -> dict[str, Any]:
    try:
        print(
            "Proposing it for your approval in Kite Desktop. Ctrl+C withdraws it.", file=sys.stderr
        )
        return client.place_order(order)
    except KeyboardInterrupt:
        print(
            "\nWithdrawn, unless you had already approved it. If you had, check the order book.",
            file=sys.stderr,
        )
        raise


def _print_outcome(result: dict[str, Any]) -> None:
    outcome = _outcome(result)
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
    print("This was a dry run. Nothing was sent.")
