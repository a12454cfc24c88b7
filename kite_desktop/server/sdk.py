"""Importing only as much of the MCP SDK as the tray uses: its low-level server, on a socket.

A plain `import mcp` also loads a client, a web server and OAuth, and builds hundreds of pydantic
models. That takes twice as long, while an assistant waits for the tray to start. Nothing depends
on this module but that wait: after a plain import the app behaves the same.
"""

import contextlib
import sys
from collections.abc import Iterator
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NoReturn

from pydantic import BaseModel, TypeAdapter

# By the beginnings of their names. Check them against each new version of the SDK.
_UNUSED_MODULES = (
    "httpx2",
    "mcp.client",
    "mcp.server.auth",
    "mcp.server.mcpserver.context",
    "mcp.server.mcpserver.prompts",
    "mcp.server.mcpserver.resolve",
    "mcp.server.mcpserver.resources.resource_manager",
    "mcp.server.mcpserver.resources.templates",
    "mcp.server.mcpserver.server",
    "mcp.server.request_state",
    "mcp.server.stdio",
    "mcp.server.streamable_http",
    "starlette",
)


def import_sdk() -> None:
    """Call it before anything imports `mcp`, and while no other thread is at work."""
    with (  # each model is built when it is first used
        _replaced(BaseModel, "model_config", {"defer_build": True}),
        _replaced(TypeAdapter, "_defer_build", True),
    ):
        with _replaced(BaseModel, "model_rebuild", lambda *_, **__: None):
            import mcp_types  # noqa: F401
        with _unused_modules_left_out():
            import mcp  # noqa: F401


@contextlib.contextmanager
def _replaced(owner: type, name: str, value: object) -> Iterator[None]:
    """As `unittest.mock.patch.object`, which is itself slow to import."""
    original = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextlib.contextmanager
def _unused_modules_left_out() -> Iterator[None]:
    """Whatever imports one of them afterwards gets the real thing."""
    sys.meta_path.insert(0, finder := _EmptyModules())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in finder.made:
            del sys.modules[name]


class _EmptyModules(MetaPathFinder, Loader):
    """Stand-ins for the unused modules. Any name can be imported from one, but none can be used."""

    def __init__(self) -> None:
        self.made: list[str] = []

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.startswith(_UNUSED_MODULES) else None

    def exec_module(self, module: ModuleType) -> None:
        self.made.append(module.__name__)
        vars(module)["__getattr__"] = lambda _name: _LeftOut


class _LeftOut:
    def __init__(self, *_: object, **__: object) -> NoReturn:
        raise NotImplementedError(f"This part of the MCP SDK was left out by {__name__}.")
