"""The core with the app's logging and a real profile, and a dialog that crashes quoting secrets.

The real tray takes an API secret only from its window, and sends it only to Zerodha.
"""

import asyncio
import os
import signal
import threading
from pathlib import Path

from kite_desktop import practice
from kite_desktop.accounts.venues import Roots
from kite_desktop.broker.route import Route
from kite_desktop.core import Core
from kite_desktop.core.logs import start_logging
from kite_desktop.link.instance import claim


def crash(account):
    token = account.session.latest.access_token if account.session.latest else None
    raise RuntimeError(f"careless with {account.session.keys.api_secret} and {token}")


class CarelessDialog:
    channel = "dialog"

    async def ask(self, approval):
        crash(approval.account)


async def run(folder, root):
    core = Core(
        folder,
        dialog=CarelessDialog(),
        open_keyring=lambda: None,
        limits={},
        zerodha=Roots(root, root.replace("https:", "http:")),
    )
    core.settings.callback_port = int(os.environ["CALLBACK_PORT"])
    account = await core.profiles.add("personal", practice.API_KEY, practice.API_SECRET)
    await account.policy_store.change(approval="client")
    await account.set_route(Route(proxy=os.environ.get("PROXY")))
    told_to_crash = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, told_to_crash.set)
    await core.start()

    await told_to_crash.wait()
    threading.Thread(target=crash, args=[account]).start()
    asyncio.get_running_loop().call_soon(crash, account)
    await core.close()
    crash(account)


if __name__ == "__main__":
    home = Path(os.environ["KITE_DESKTOP_HOME"])
    claim(home)
    start_logging(home)
    asyncio.run(run(home, os.environ["ROOT"]))
