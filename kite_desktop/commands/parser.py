"""The command line's grammar and help.

Every MCP client waits for this to parse `kite mcp`, so it imports and builds only what that needs.
"""

from __future__ import annotations

import argparse
import functools
import importlib

from kite_desktop import __version__
from kite_desktop.base.errors import InvalidInput
from kite_desktop.link.protocol import USUAL_MAX_REPLY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from decimal import Decimal
    from typing import Any

_PRODUCTS = ("CNC", "MIS", "NRML", "MTF")
_EXAMPLES = """\
examples:
  kite connect claude-desktop     let an assistant use Kite Desktop
  kite login                      log in for the day
  kite --profile huf status       see whether another account is logged in
  kite orders place NSE:INFY -s BUY -q 10 -t LIMIT -p 1500 --dry-run
  kite orders exit --all          close every position

exit codes: 0 done, 1 failed, 2 wrong usage, 3 not running or not logged in"""

# To find the terminal's width, argparse would load three compression libraries into every relay.
_LAYOUT = functools.partial(argparse.HelpFormatter, width=78)


def parse_command(arguments: list[str]) -> Callable[[], int]:
    """The chosen subcommand, imported and ready to run. Exits after help or a usage error."""
    options = vars(_parser(arguments).parse_args(arguments or ["--help"]))
    module, _, function = options.pop("run").partition(":")
    run = getattr(importlib.import_module(f"kite_desktop.{module}"), function)
    return functools.partial(run, **{"profile": None, **options})


def _parser(arguments: list[str]) -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False, formatter_class=_LAYOUT)
    common.add_argument(
        "--profile",
        metavar="NAME",
        default=argparse.SUPPRESS,  # or a subcommand's default would undo one given before it
        help="the account to use, if not the default one",
    )
    parser = argparse.ArgumentParser(
        prog="kite",
        description="Connect AI assistants to Zerodha Kite, with you approving every trade.",
        epilog=_EXAMPLES,
        formatter_class=functools.partial(argparse.RawDescriptionHelpFormatter, width=78),
        parents=[common],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"kite {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(
        name: str, summary: str, run: str | None, to: Any = commands
    ) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        command: argparse.ArgumentParser = to.add_parser(
            name,
            help=summary,
            description=description,
            formatter_class=_LAYOUT,
            parents=[common],
            allow_abbrev=False,
        )
        command.set_defaults(run=run)
        return command

    subcommand = arguments[2:3] if arguments[:1] == ["--profile"] else arguments[:1]
    if subcommand != ["mcp"]:
        _add_commands_for_people(add)
    _relay_arguments(
        add(
            "mcp",
            "serve MCP on stdio; assistants run this themselves",
            "link.relay.relay:run_relay",
        )
    )
    return parser


def _add_commands_for_people(add: Callable[..., argparse.ArgumentParser]) -> None:
    add("login", "log in to Kite for the day, in your browser", "commands.session:login")
    add("logout", "end today's login", "commands.session:logout")
    status = add("status", "show who is logged in, and until when", "commands.session:status")
    status.add_argument("--json", dest="as_json", action="store_true", help="print it as JSON")

    orders = add("orders", "place an order or exit, which you approve in a dialog", None)
    actions = orders.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _order_arguments(
        add(
            "place", "propose an order and wait for your approval", "commands.orders:place", actions
        )
    )

    _exit_arguments(
        add("exit", "close positions, with their stops", "commands.orders:exit_positions", actions)
    )

    importing = add(
        "import", "import tradebooks and statements from Console", "commands.history:import_files"
    )
    importing.add_argument(
        "files", metavar="FILE", nargs="*", help="XLSX or CSV; leave it out to list the imports"
    )
    importing.add_argument("--undo", type=int, metavar="NUMBER", help="take that import out again")

    connect = add(
        "connect", "add Kite Desktop to an assistant's settings", "commands.connect:connect"
    )
    connect.add_argument("client", metavar="CLIENT", nargs="?", help="leave it out to list them")
    connect.add_argument("--read-only", action="store_true", help="let it read but not trade")
    disconnect = add(
        "disconnect",
        "remove Kite Desktop from an assistant's settings",
        "commands.connect:disconnect",
    )
    disconnect.add_argument("client", metavar="CLIENT", help="as `kite connect` lists it")

    doctor = add(
        "doctor", "check the set-up and say how to mend each fault", "commands.doctor:doctor"
    )
    doctor.add_argument(
        "--report", metavar="FILE", help="also write what a bug report needs, and nothing private"
    )
    add("quit", "quit the tray app, without logging out", "commands.quit:quit_tray")


def _relay_arguments(mcp: argparse.ArgumentParser) -> None:
    mcp.add_argument("--read-only", action="store_true", help="offer only tools that can't trade")
    mcp.add_argument(
        "--wait-for-login",
        action="store_true",
        help="with --read-only, start without a login instead of exiting with code 3",
    )
    mcp.add_argument(
        "--exclude",
        metavar="TOOLS",
        action="append",
        help="tools to leave out, such as gtt,alerts; adds to the variable EXCLUDED_TOOLS",
    )
    mcp.add_argument(
        "--max-reply",
        metavar="BYTES",
        type=_bytes,
        help=f"shorten replies to fit this, if the call states no limit (default {USUAL_MAX_REPLY};"
        " 0 for no limit)",
    )


def _bytes(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("must be a whole number of bytes, or 0 for no limit")
    return int(text)


def _order_arguments(place: argparse.ArgumentParser) -> None:
    add = place.add_argument
    add("instrument", metavar="INSTRUMENT", help="such as NSE:INFY; a bare symbol is on NSE")
    add("-s", "--side", required=True, type=str.upper, choices=("BUY", "SELL"))
    add("-q", "--quantity", required=True, type=_quantity, metavar="N", help="as Kite counts it")
    add(
        "-t",
        "--type",
        dest="order_type",
        required=True,
        type=str.upper,
        choices=("MARKET", "LIMIT", "SL", "SL-M"),
    )
    add("-p", "--price", type=_price, metavar="RUPEES", help="the limit, for LIMIT and SL")
    add("--trigger-price", type=_price, metavar="RUPEES", help="for SL and SL-M")
    add(
        "--product",
        type=str.upper,
        choices=_PRODUCTS,
        help="by default CNC on NSE and BSE, and NRML elsewhere",
    )
    add("--dry-run", action="store_true", help="show the order and its cost without proposing it")


def _exit_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("instruments", metavar="INSTRUMENT", nargs="*", help="holdings are sold only if named")
    add("--underlying", metavar="NAME", help="every position on it, such as NIFTY")
    add("--all", dest="every", action="store_true", help="every intraday and F&O position")
    add("--product", type=str.upper, choices=_PRODUCTS, help="only what is held as this")
    add("--fraction", type=float, metavar="PART", help="0.5 exits half")
    add("-p", "--price", type=_price, metavar="RUPEES", help="a limit, for one instrument")
    add("--dry-run", action="store_true", help="show the steps without proposing them")


def _quantity(typed: str) -> int:
    from kite_desktop.finance.rupees import parse_whole

    if not (count := parse_whole(typed.strip())):
        raise argparse.ArgumentTypeError(f"{typed!r} is not a whole number above 0, such as 10")
    return count


def _price(typed: str) -> Decimal:
    from kite_desktop.finance.rupees import parse_rupees

    try:
        return parse_rupees(typed, "The price", is_price=True)
    except InvalidInput:
        raise argparse.ArgumentTypeError(
            f"{typed!r} is not a price, such as 1500 or 1,500.50"
        ) from None
