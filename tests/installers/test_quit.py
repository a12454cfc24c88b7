"""`kite quit`, which an upgrade relies on."""

import os
import subprocess

from kite_desktop.base.executables import kite_command
from kite_desktop.link.instance import claim
from tests.installers.installed import local_kite


def test_it_returns_once_the_tray_has_gone_and_never_starts_one(home):
    with local_kite(home) as (_, variables):

        def kite(command):
            environment = os.environ | variables | {"QT_QPA_PLATFORM": "offscreen"}
            return subprocess.run([*kite_command(), command], env=environment, input=b"").returncode

        assert [kite("mcp"), kite("quit")] == [0, 0]
        lock = claim(home)
        assert lock
        lock.release()
        assert [kite("quit"), kite("status")] == [3, 3]
