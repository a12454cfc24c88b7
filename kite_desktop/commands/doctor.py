"""`kite doctor`."""

from pathlib import Path
from typing import Any

from kite_desktop.base.errors import UserError
from kite_desktop.base.text import counted, plain
from kite_desktop.doctor.bug_report import write_bug_report
from kite_desktop.doctor.computer import ON_PATH, other_kite_on_path
from kite_desktop.home import state_folder
from kite_desktop.link.dial import NotRunning, TrayRefused, ask_running_tray
from kite_desktop.link.protocol import EXIT_FAILED

_LONGEST_TEXT = 1000


def doctor(profile: str | None, report: str | None) -> int:
    answer = _examination(profile)
    # It is this terminal's PATH that matters here, not the tray's.
    checks = [check for check in answer["checks"] if check["name"] != ON_PATH]
    checks += (check.as_json() for check in other_kite_on_path())
    width = max(len(check["name"]) for check in checks)
    for check in checks:
        label = "FAILED" if check["state"] == "failed" else check["state"]
        print(f"{label:<8} {check['name']:<{width}}  {plain(check['detail'], _LONGEST_TEXT)}")
        if check["state"] != "ok" and check["remedy"]:
            print(f"{'':<8} {'':<{width}}  {plain(check['remedy'], _LONGEST_TEXT)}")
    failures = sum(check["state"] == "failed" for check in checks)
    print(f"\n{counted(failures, 'check')} failed." if failures else "\nNo check failed.")
    if report is not None:
        write_bug_report(Path(report), checks, answer.get("report", {}))
        print(f"Wrote {report}. It holds no amounts, symbols, ids or secrets.")
    return EXIT_FAILED if failures else 0


def _examination(profile: str | None) -> dict[str, Any]:
    try:
        return ask_running_tray(state_folder(), "doctor", profile)
    except TrayRefused:
        raise
    except UserError as error:
        from kite_desktop.doctor.without_tray import checks_without_tray

        step = "Start it" if isinstance(error, NotRunning) else "Quit it, start it again"
        remedy = f"{step} with `kite-desktop`, then run `kite doctor` for the other checks."
        tray = {"name": "Tray", "state": "failed", "detail": str(error), "remedy": remedy}
        return {"checks": [tray, *checks_without_tray()]}
