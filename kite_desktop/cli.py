"""The `kite` command. It imports only what the chosen subcommand needs."""

import importlib
import io
import os
import sys

from kite_desktop.base.errors import UserError
from kite_desktop.base.executables import RUN_MODULE, RUNNABLE_MODULES
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.commands.parser import parse_command
from kite_desktop.link.dial import TrayRefused
from kite_desktop.link.protocol import exit_code_for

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
    if len(arguments) > 1 and arguments[0] == RUN_MODULE and arguments[1] in RUNNABLE_MODULES:
        sys.argv = arguments[1:]
        return importlib.import_module(arguments[1]).main() or 0

    # A terminal that has no rupee sign must not turn a placed order into a traceback.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    command = parse_command(arguments)
    local_kite_variables()
    return command()
