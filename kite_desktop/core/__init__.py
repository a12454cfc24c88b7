"""The whole app but its windows."""

from kite_desktop.core.core import Core

__all__ = ["Core"]
