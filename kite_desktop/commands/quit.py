"""`kite quit`. The Windows installer runs it, and reads its exit code."""

import time

from kite_desktop.base.errors import UserError
from kite_desktop.home import state_folder
from kite_desktop.link.dial import TIMEOUT, NotRunning, ask_running_tray
from kite_desktop.link.instance import claim
from kite_desktop.link.protocol import EXIT_NOT_LOGGED_IN


def quit_tray(profile: str | None) -> int:
    """Quit the tray, and wait until it has finished what it was sending and gone."""
    folder = state_folder()
    try:
        ask_running_tray(folder, "quit", profile)
    except NotRunning as error:
        print(error)
        return EXIT_NOT_LOGGED_IN
    deadline = time.monotonic() + TIMEOUT
    while not (lock := claim(folder)):
        if time.monotonic() > deadline:
            raise UserError(f"Kite Desktop is still running after {TIMEOUT:g} seconds.")
        time.sleep(0.02)
    lock.release()
    print("Kite Desktop has quit. An assistant's next call starts it again.")
    return 0
