"""Checks the set-up, and says how to mend each fault."""

from kite_desktop.doctor.check import Check
from kite_desktop.doctor.run import checks, checks_without_tray

__all__ = ["Check", "checks", "checks_without_tray"]
