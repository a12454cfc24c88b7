"""The computer's conventions, as a value, so that every platform's paths can be tested on one."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kite_desktop.home import state_folder

HOME_VARIABLE = "KITE_DESKTOP_HOME"


@dataclass(frozen=True)
class Machine:
    """A computer's platform, home and environment. `Machine()` is this one."""

    platform: str = sys.platform
    home: Path = field(default_factory=Path.home)
    environ: Mapping[str, str] = field(default_factory=os.environ.copy, repr=False)

    def location(self, variable: str, default: Path) -> Path:
        """Where an environment variable points, if it is set."""
        return Path(self.environ.get(variable) or default)

    @property
    def config_home(self) -> Path:
        """Where command-line programs keep their settings."""
        if self.platform == "win32":
            return self.location("APPDATA", self.home / "AppData" / "Roaming")
        if self.platform == "darwin":
            return self.home / ".config"
        return self.location("XDG_CONFIG_HOME", self.home / ".config")

    @property
    def app_data(self) -> Path:
        """Where desktop apps keep theirs."""
        if self.platform == "darwin":
            return self.home / "Library" / "Application Support"
        return self.config_home


def instance_environment() -> dict[str, str]:
    """What a program that something else starts needs in order to find this instance."""
    return {HOME_VARIABLE: state_folder()} if os.environ.get(HOME_VARIABLE) else {}
