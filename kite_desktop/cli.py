"""The `kite` command. It imports only what the chosen subcommand needs."""

import io
import os
import sys

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import RUN_MODULE, RUNNABLE_MODULES
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.link.dial import TrayRefused
from kite_desktop.link.protocol import exit_code_for
from kite_desktop.link.relay.relay import run_relay

EXIT_INTERRUPTED = 130
EXIT_OUTPUT_CLOSED = 141


def main() -> int:
    try:
        return _run(sys.argv[1:])
    except UserError as error:
        print(error, file=sys.stderr)
        return error.exit_code if isinstance(error, TrayRefused) else exit_code_for(error)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        os._exit(EXIT_OUTPUT_CLOSED)  # an ordinary exit would try to flush, and complain


def _run(arguments: list[str]) -> int:
    if relay := _plain_relay_options(arguments):
        local_kite_variables()
        return run_relay(*relay)

    if len(arguments) > 1 and arguments[0] == RUN_MODULE and arguments[1] in RUNNABLE_MODULES:
        import importlib

        sys.argv = arguments[1:]
        return importlib.import_module(arguments[1]).main() or 0

    from kite_desktop.commands.parser import parse_command

    # A terminal that has no rupee sign must not turn a placed order into a traceback.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    command = parse_command(arguments)
    local_kite_variables()
    return command()


def _plain_relay_options(arguments: list[str]) -> tuple[str | None, bool, bool, list[str]] | None:
    """Recognise `kite mcp` as clients' configs write it, without the time that argparse takes.

    Anything else, a mistake or `--help` included, is left to the full parser.
    """
    values: dict[str, list[str]] = {"--profile": [], "--exclude": []}
    words = []
    remaining = iter(arguments)
    for word in remaining:
        if word not in values:
            words.append(word)
        elif (value := next(remaining, "-")).startswith("-"):
            return None
        else:
            values[word].append(value)
    if words[:1] != ["mcp"] or not {"--read-only", "--wait-for-login"}.issuperset(words[1:]):
        return None
    profile = values["--profile"][-1] if values["--profile"] else None
    return profile, "--read-only" in words, "--wait-for-login" in words, values["--exclude"]
