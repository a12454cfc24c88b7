"""The command that serves the practice account on its own."""

import argparse
import contextlib
import json
import signal
import sys
import time
from pathlib import Path

from kite_desktop.base.errors import UserError
from kite_desktop.practice import API_KEY, API_SECRET, USER_ID
from kite_desktop.practice.http.server import DEFAULT_REDIRECT, Options, PracticeServer


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m kite_desktop.practice",
        description="Serve a simulated Kite on loopback. Prints its address and a login as JSON.",
    )
    add = parser.add_argument
    add("--port", type=_count, default=0, help="default: any free port")
    add("--redirect-url", default=DEFAULT_REDIRECT, help="where the login page returns to")
    add("--user-id", default=USER_ID)
    add("--free-plan", action="store_true", help="refuse quotes and candles")
    add("--no-rate-limits", dest="rate_limits", action="store_false")
    add("--no-static-ip", dest="static_ip", action="store_false", help="refuse orders over the API")
    add("--still-prices", dest="moving_prices", action="store_false")
    add("--demat-consent", choices=("physical", "consent"), default="physical")
    add("--holdings", type=_count, metavar="N", help="open the account with N holdings")
    add("--untidy", action="store_true", help="add awkward holdings, and list no ISINs")
    add("--instruments", type=_count, metavar="N", help="pad the catalog to about N rows")
    add("--state-file", type=Path, metavar="PATH", help="keep the account between runs")
    return parser


def main() -> None:
    arguments = vars(_parser().parse_args())
    port, redirect_url = arguments.pop("port"), arguments.pop("redirect_url")
    server = PracticeServer(Options(**arguments), port=port, redirect_url=lambda: redirect_url)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt), server:
            keys = {"api_key": API_KEY, "api_secret": API_SECRET}
            greeting = {"root": server.root, **keys, "access_token": server.issue_token()}
            print(json.dumps(greeting), flush=True)
            while True:
                time.sleep(3600)
    except (OSError, OverflowError, UserError) as error:
        sys.exit(f"The practice account could not start: {error}")


if __name__ == "__main__":
    main()
