"""The real `kite` command, run without blocking a core that shares the test's event loop."""

import asyncio
import os
from typing import NamedTuple

from kite_desktop.base.executables import kite_command


class Finished(NamedTuple):
    code: int
    out: str
    err: str


async def start_kite(home, *arguments, env=None):
    pipe = asyncio.subprocess.PIPE
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("KITE_")}
    return await asyncio.create_subprocess_exec(
        *kite_command(),
        *arguments,
        env=inherited | {"KITE_DESKTOP_HOME": str(home)} | (env or {}),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        limit=2**24,
    )


async def finish(process):
    process.stdin.close()
    out, err = await process.communicate()
    return Finished(process.returncode, out.decode(), err.decode())


async def run_kite(home, *arguments, env=None):
    return await finish(await start_kite(home, *arguments, env=env))
