"""Provoke errors that quote secrets, then look for the secrets wherever anything was written."""

import asyncio
import base64
import contextlib
import itertools
import re
import signal
import sys
from asyncio.subprocess import PIPE, STDOUT
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil
import pytest

from kite_desktop import practice
from kite_desktop.base.executables import kite_command
from kite_desktop.base.redaction import MASK
from kite_desktop.core.logs import LOG_FILE
from tests.safety import proposals
from tests.safety.client import YES
from tests.safety.tray import Tray
from tests.support.faults import Wire
from tests.support.rig import free_port
from tests.support.waiting import eventually

PROXY_PASSWORD = "pr0xy/pass@word"
READS = [
    ("portfolio", {"mode": "holdings"}),
    ("portfolio", {"mode": "profile"}),
    ("orders", {"mode": "list"}),
    ("gtt", {"mode": "list"}),
]


def failures_quoting(text):
    """Each way in which Kite, or something in front of it, can answer with the text."""
    errors = [
        (400, "InputException"),
        (403, "PermissionException"),
        (429, "NetworkException"),
        (500, "GeneralException"),
        (200, "GeneralException"),
        (400, text),
    ]
    return [
        *(partial(Wire.refuse, status=n, error_type=kind, message=text) for n, kind in errors),
        # Astride the point where a long message is cut.
        partial(
            Wire.refuse, status=400, error_type="InputException", message=f"{'x' * 575} {text}"
        ),
        partial(Wire.reply, status=502, body=f"<h1>{text}</h1>"),
        *(
            partial(Wire.reply, body={"status": "success", "data": data})
            for data in (text, [{"note": text}], {"note": text})
        ),
        Wire.drop,
    ]


class CarelessTray(Tray):
    proxy = None

    def variables(self):
        root = self.kite.root.replace("http:", "https:") if self.proxy else self.kite.root
        return {"ROOT": root, "CALLBACK_PORT": str(free_port()), "PROXY": self.proxy or ""}

    def command(self):
        return [sys.executable, "-P", str(Path(__file__).with_name("careless_tray.py"))]


class Witness:
    """Uses a tray, and keeps all that it lets out."""

    def __init__(self, tray):
        self.tray = tray
        self.secrets = {practice.API_SECRET}
        self._seen, self._clients = [], []
        self._serials = itertools.count()

    async def connect(self, **options):
        self._clients.append(client := await self.tray.connect(**options))
        client.transcript = self._seen
        return client

    async def start_command(self, *arguments):
        return await asyncio.create_subprocess_exec(
            *kite_command(), *arguments, env=self.tray.environment, stdout=PIPE, stderr=STDOUT
        )

    async def finish_command(self, process):
        output, _ = await process.communicate()
        self._seen.append(output)
        return output.decode()

    async def run(self, *arguments):
        return await self.finish_command(await self.start_command(*arguments))

    async def log_in(self, fail=None):
        """As `kite login` and a browser do. `fail` gets the request token, to spoil the rest."""
        command = await self.start_command("login")
        async for line in command.stdout:
            self._seen.append(line)
            if url := re.search(rb"http://\S+", line):
                break
        async with httpx.AsyncClient(trust_env=False) as browser:
            back = httpx.URL((await browser.post(url[0].decode())).headers["Location"])
            self.secrets.add(token := back.params["request_token"])
            if fail:
                fail(token)
            page = await browser.get(
                back.copy_with(port=int(self.tray.environment["CALLBACK_PORT"]))
            )
        self._seen.append(page.content)
        return await self.finish_command(command)

    async def access_token(self, client):
        await client.call("portfolio", mode="profile")
        header = self.tray.wire.sent("GET", "/user/profile")[-1].headers["Authorization"]
        self.secrets.add(token := header.partition(":")[2])
        return token

    async def place(self, client):
        tool, arguments = proposals.place(None, 1 + next(self._serials))
        call = client.call(tool, **arguments)
        await eventually(lambda: call.form or call.reply.done())
        return await (call.answer(YES) if call.form else call)

    async def assert_nothing_leaked(self):
        for process in [*psutil.Process().children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                self._seen.append(" ".join(process.cmdline()).encode())
        for client in self._clients:
            await client.close()
            self._seen.append(client.stderr)
        files = [self.tray.output, *filter(Path.is_file, self.tray.home.rglob("*"))]
        places = {"output": b"\n".join(self._seen)} | {it.name: it.read_bytes() for it in files}
        # Half of a secret counts: a cut message must not leave its start behind.
        leaks = [
            (place, secret)
            for place, content in places.items()
            for secret in self.secrets
            if secret[: max(len(secret) // 2, 14)].encode() in content
        ]
        assert not leaks
        assert any(MASK.encode() in content for content in places.values())


@pytest.fixture
async def careless(home, tmp_path):
    async with CarelessTray(home, tmp_path) as tray:
        yield Witness(tray)


async def test_the_real_tray_keeps_its_token_when_kite_echoes_it(make_tray):
    witness = Witness(tray := await make_tray(approval="client"))
    client = await witness.connect(has_forms=True)
    token = await witness.access_token(client)

    for failure, (tool, arguments) in zip(failures_quoting(token), itertools.cycle(READS)):
        failure(tray.wire, "GET", times=None)
        await client.call(tool, **arguments)
        tray.wire.heal()
    tray.kite.call(lambda kite: kite.reject_next_order("NSE:INFY", f"Rejected for {token}"))
    placed = (await witness.place(client)).value

    async def rejection_is_journalled():
        status = client.call("orders", mode="approval_status", approval_id=placed["approval_id"])
        return f"Rejected for {MASK}" in (await status).text

    await eventually(rejection_is_journalled)
    tray.wire.refuse("GET", status=403, error_type="TokenException", message=token, times=None)
    assert (await client.call("portfolio", mode="holdings")).text.startswith("Login required")
    await witness.run("status", "--json")

    await witness.assert_nothing_leaked()


async def test_failed_writes_leave_no_secret_in_the_journal(careless):
    await careless.log_in()
    client = await careless.connect(has_forms=True)
    quoted = f"{await careless.access_token(client)} {practice.API_SECRET}"

    failures = failures_quoting(quoted)
    for failure in failures:
        failure(careless.tray.wire, "POST", "/orders")
    # Six at once, since an unknown outcome takes seconds to be called so.
    replies = []
    for start in range(0, len(failures), 6):
        replies += await asyncio.gather(*[careless.place(client) for _ in failures[start:][:6]])

    assert len(careless.tray.wire.writes) == len(failures)
    assert all(reply.is_error for reply in replies)
    await careless.assert_nothing_leaked()


async def test_failed_logins_and_logouts_give_nothing_away(careless):
    wire, client = careless.tray.wire, await careless.connect()

    for number in range(len(failures_quoting(""))):

        def fail(request_token, number=number):
            failure = failures_quoting(f"{request_token} {practice.API_SECRET}")[number]
            failure(wire, "POST", "/session/token")

        await careless.log_in(fail)
        assert (await client.call("portfolio", mode="profile")).text.startswith("Login required")

    for number, by_command in ((0, True), (3, False), (7, True), (-1, False)):
        await careless.log_in()
        token = await careless.access_token(client)
        struck = failures_quoting(f"/session/token/{token}")[number](wire, "DELETE", "/session")
        await (careless.run("logout") if by_command else client.call("session", mode="logout"))
        assert struck.hits

    careless.secrets |= {seen.fields["checksum"] for seen in wire.sent("POST", "/session/token")}
    await careless.assert_nothing_leaked()


async def test_a_traceback_that_quotes_secrets_is_logged_without_them(careless):
    await careless.log_in()
    client = await careless.connect()
    await careless.access_token(client)

    assert "hit a fault" in (await careless.place(client)).text
    careless.tray.process.send_signal(signal.SIGUSR1)
    await eventually(lambda: careless.tray.process.poll() is not None)

    log = (careless.tray.home / LOG_FILE).read_text()
    assert log.count(f"RuntimeError: careless with {MASK} and {MASK}") == 4
    assert not careless.tray.wire.writes
    await careless.assert_nothing_leaked()


async def test_a_proxy_that_echoes_its_password_gives_nothing_away(home, tmp_path):
    credentials = base64.b64encode(f"me:{PROXY_PASSWORD}".encode()).decode()
    spellings = [PROXY_PASSWORD, quote(PROXY_PASSWORD, safe=""), credentials]

    async def refuse(reader, writer):
        assert credentials.encode() in await reader.readuntil(b"\r\n\r\n")
        writer.write(f"HTTP/1.1 407 Wrong {' '.join(spellings)}\r\n\r\n".encode())
        writer.close()

    tray = CarelessTray(home, tmp_path)
    async with await asyncio.start_server(refuse, "127.0.0.1") as proxy:
        tray.proxy = f"http://me:{spellings[1]}@127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        async with tray:
            witness = Witness(tray)
            witness.secrets.update(spellings)
            assert "407" in await witness.log_in()
            proxy.close()
            assert "Could not connect" in await witness.log_in()
            await witness.run("status", "--json")
            await (await witness.connect()).call("session", mode="status")

            await witness.assert_nothing_leaked()
