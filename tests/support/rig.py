"""The app without its windows, in the test's own process so that its clock can be moved.

Clients reach it as they would the tray: through a real `kite mcp` process and the real socket.
"""

import atexit
import contextlib
import functools
import itertools
import socket

from kite_desktop import practice
from kite_desktop.accounts.policy import Policy
from kite_desktop.accounts.vault import MemoryKeyring
from kite_desktop.accounts.venues import LocalKite, Roots
from kite_desktop.broker.rate_limiter import KITE_LIMITS
from kite_desktop.core import Core
from kite_desktop.link.instance import claim
from kite_desktop.practice.http.server import Options, PracticeServer
from tests.support.assistant import assistant_on
from tests.support.faults import Wire
from tests.support.person import Person

_indexed = {}  # the default catalog's files, so that each test need not build them again

# Below 32768, where no system picks ports for outgoing connections or for a bind to port 0.
_PORT_BLOCKS = range(22_000, 32_000, 100)


def free_port():
    """One that stays free until the test binds it, however many tests run at once."""
    for port in itertools.islice(_own_ports(), _PORT_BLOCKS.step):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise RuntimeError("All of this process's ports are in use")


@functools.cache
def _own_ports():
    """A block of TCP ports belongs to the process that holds the UDP port at its start."""
    holder = socket.socket(type=socket.SOCK_DGRAM)
    atexit.register(holder.close)
    for first in _PORT_BLOCKS:
        with contextlib.suppress(OSError):
            holder.bind(("127.0.0.1", first))
            return itertools.cycle(range(first, first + _PORT_BLOCKS.step))
    raise RuntimeError("Every block of ports is taken")


class Rig:
    """`kite` is the practice server and `wire` is in front of it. Prices stand still.

    With `logged_in`, the one profile is `default`, as under KITE_API_ROOT. Without, profiles and
    logins work as they do for users, with `kite` in Zerodha's place and `keyring` in the OS's.
    """

    def __init__(
        self, home, clock, *, logged_in=True, policy=None, frontend=None, dialog=None, **kite
    ):
        self.home, self.clock = home, clock
        self.person, self.wire, self.keyring = Person(), Wire(), MemoryKeyring()
        self._options = Options(**{"rate_limits": False, "moving_prices": False} | kite)
        self.kite = PracticeServer(
            self._options,
            clock=clock,
            wrap=self.wire,
            redirect_url=lambda: self.core.logins.callback_server.redirect_url,
        )
        self._logged_in, self._policy = logged_in, Policy(**policy or {})
        self._frontend, self._dialog = frontend or self.person, dialog or self.person
        self._port = free_port()
        self._exits = contextlib.AsyncExitStack()
        self.core = None

    async def __aenter__(self):
        self._exits.enter_context(self.kite)
        self._exits.callback(claim(self.home).release)
        self._exits.push_async_callback(self.stop)
        self._exits.callback(self.wire.heal)
        self._token = self.kite.issue_token()
        await self.start()
        self.wire.forget()
        return self

    async def __aexit__(self, *failure):
        await self._exits.aclose()

    async def start(self):
        root = self.kite.root
        local = LocalKite(root, practice.API_KEY, self._token, self._policy)
        self.core = Core(
            self.home,
            self._frontend,
            self._dialog,
            local_kite=local if self._logged_in else None,
            clock=self.clock,
            open_keyring=lambda: self.keyring,
            limits=KITE_LIMITS if self._options.rate_limits else {},
            zerodha=Roots(root, root),
        )
        self.core.settings.callback_port = self._port
        await self.core.start()
        if self._logged_in:
            self.account = await self.core.profiles.open()
            await self._load_catalog()

    async def stop(self):
        core, self.core = self.core, None
        if core:
            await core.close()

    async def restart(self):
        await self.stop()
        await self.start()

    async def connect(self, *arguments, **options):
        """An assistant that stays until the test ends. `mode="legacy"` picks the older era."""
        return await self._exits.enter_async_context(self.visit(*arguments, **options))

    def visit(self, *arguments, **options):
        """An assistant for the length of an `async with`."""
        return assistant_on(self.home, *arguments, **options)

    async def set_policy(self, **changes):
        await self.account.policy_store.change(**changes)

    def orders(self):
        return self.kite.call(lambda kite: kite.orders())

    async def _load_catalog(self):
        folder = self.home / "catalogs" / "local"
        key = (self.clock.today(), self._options.instruments, self._options.holdings)
        if not folder.exists():
            folder.mkdir(parents=True)
            for name, content in _indexed.get(key, {}).items():
                (folder / name).write_bytes(content)
        await self.account.current_login()
        if await self.account.catalog.ready(60) and key not in _indexed:
            index = self.account.catalog.index.file
            _indexed[key] = {index.name: index.read_bytes()}
