"""The welcome window and the main window."""

from kite_desktop.ui.windows.manager import Windows

__all__ = ["Windows"]
