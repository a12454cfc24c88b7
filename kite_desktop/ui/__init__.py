"""Qt: the tray, the approval dialog and the windows."""

import builtins

# PySide hooks every later import and reads its source, to look for features that we don't use.
_plain_import = builtins.__import__
import PySide6.QtCore  # noqa: E402, F401

builtins.__import__ = _plain_import
