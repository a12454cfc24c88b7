"""Our server in a client's config: how it is written, and how it is told from anyone else's."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from kite_desktop.base.executables import kite_command
from kite_desktop.desktop.machine import instance_environment

_NAME_PREFIX = "kite-"
_READ_ONLY_OPTIONS = ("--read-only", "--wait-for-login")


def entry_name(profile: str) -> str:
    return _NAME_PREFIX + profile


@dataclass(frozen=True)
class LaunchKeys:
    """The keys under which a client's config says how to start a server."""

    env: str = "env"
    has_args: bool = True
    """Without `args`, `command` is a list that holds the arguments too."""

    def command(self, argv: list[str]) -> dict[str, Any]:
        return {"command": argv[0], "args": argv[1:]} if self.has_args else {"command": argv}

    def argv(self, server: Any) -> tuple[str, ...]:
        """Empty if the server isn't started by a command."""
        match server:
            case {"command": str(command), "args": list(args)} if self.has_args:
                return tuple(map(str, [command, *args]))
            case {"command": list(argv)} if not self.has_args:
                return tuple(map(str, argv))
        return ()


@dataclass(frozen=True)
class ServerConfig:
    """The entry in a client's config that starts `kite mcp` for one profile."""

    profile: str
    program: tuple[str, ...]
    """What runs `kite`."""
    options: tuple[str, ...]
    """What follows `mcp`."""
    env: Mapping[str, str] = field(repr=False)

    @classmethod
    def create(cls, profile: str, read_only: bool, replacing: "ServerConfig | None" = None) -> Self:
        """An entry for this installation, keeping options that the user added to an earlier one."""
        earlier = replacing.options if replacing else ()
        added = tuple(option for option in earlier if option not in _READ_ONLY_OPTIONS)
        options = (*_READ_ONLY_OPTIONS, *added) if read_only else added
        return cls(profile, tuple(kite_command()), options, instance_environment())

    @classmethod
    def recognise(cls, name: str, server: Any, keys: LaunchKeys) -> Self | None:
        """Our entry as read from a config, or None if the server is someone else's."""
        if not name.startswith(_NAME_PREFIX):
            return None
        profile, argv = name.removeprefix(_NAME_PREFIX), keys.argv(server)
        at = argv.index("--profile") if "--profile" in argv else 0
        if argv[at : at + 3] != ("--profile", profile, "mcp") or not _is_our_program(argv[:at]):
            return None
        env = server[keys.env] if isinstance(server.get(keys.env), dict) else {}
        return cls(profile, argv[:at], argv[at + 3 :], {key: str(env[key]) for key in env})

    @property
    def name(self) -> str:
        return entry_name(self.profile)

    @property
    def read_only(self) -> bool:
        return "--read-only" in self.options

    @property
    def argv(self) -> list[str]:
        return [*self.program, "--profile", self.profile, "mcp", *self.options]

    @property
    def command_exists(self) -> bool:
        return os.path.isfile(self.program[0])

    def launch_settings(self, keys: LaunchKeys) -> dict[str, Any]:
        return keys.command(self.argv) | ({keys.env: dict(self.env)} if self.env else {})


def _is_our_program(program: tuple[str, ...]) -> bool:
    """Whether it is this installation's `kite`, another's, or one since moved or removed.

    Other Zerodha tools have a `kite --profile P mcp` too, but no `kite-desktop` beside it.
    """
    if list(program) == kite_command() or ("-m", "kite_desktop") in pairwise(program):
        return True
    if len(program) != 1 or not (path := Path(program[0])).is_absolute() or path.stem != "kite":
        return False
    return not os.path.exists(path) or os.path.exists(path.with_stem("kite-desktop"))
