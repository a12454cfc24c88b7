"""`kite doctor`."""

from typing import Any

from kite_desktop.base.errors import UserError
from kite_desktop.base.text import counted, plain
from kite_desktop.home import state_folder
from kite_desktop.link.dial import NotRunning, TrayRefused, ask_running_tray
from kite_desktop.link.protocol import EXIT_FAILED

Check = dict[str, Any]

_LONGEST_TEXT = 1000


def doctor(profile: str | None) -> int:
    checks = _checks(profile)
    width = max(len(check["name"]) for check in checks)
    for check in checks:
        label = "FAILED" if check["state"] == "failed" else check["state"]
        print(f"{label:<8} {check['name']:<{width}}  {plain(check['detail'], _LONGEST_TEXT)}")
        if check["state"] != "ok" and check["remedy"]:
            print(f"{'':<8} {'':<{width}}  {plain(check['remedy'], _LONGEST_TEXT)}")
    failures = sum(check["state"] == "failed" for check in checks)
    print(f"\n{counted(failures, 'check')} failed." if failures else "\nNo check failed.")
    return EXIT_FAILED if failures else 0


def _checks(profile: str | None) -> list[Check]:
    try:
        return list(ask_running_tray(state_folder(), "doctor", profile)["checks"])
    except TrayRefused:
        raise
    except UserError as error:
        from kite_desktop.doctor.without_tray import checks_without_tray

        step = "Start it" if isinstance(error, NotRunning) else "Quit it, start it again"
        remedy = f"{step} with `kite-desktop`, then run `kite doctor` for the other checks."
        tray = {"name": "Tray", "state": "failed", "detail": str(error), "remedy": remedy}
        return [tray, *checks_without_tray()]
