"""From a fresh checkout to a running app or a test run, with nothing but Python 3.11 or later.

python3 installers/bootstrap.py try        start the tray on the practice account
python3 installers/bootstrap.py test       run the tests; further arguments go to pytest
python3 installers/bootstrap.py check      formatting, lint, strict types and the import rules
python3 installers/bootstrap.py main-job   log in and trade on the newest Python, or on those named
"""

import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
ENVIRONMENT = CHECKOUT / ".venv"
INTERPRETER = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
PYTHON = ENVIRONMENT / INTERPRETER
CONSTRAINTS = CHECKOUT / "installers" / "constraints.txt"

# Each program, and the Debian package that has it.
VIRTUAL_DESKTOP = {
    "Xvfb": "xvfb",
    "openbox": "openbox",
    "trayer": "trayer",
    "dunst": "dunst",
    "gnome-keyring-daemon": "gnome-keyring",
    "dbus-run-session": "dbus-daemon",
    "dbus-send": "dbus-bin",
    "xprop": "x11-utils",
    "xdotool": "xdotool",
}
WAYLAND_DESKTOP = {
    "sway": "sway",
    "Xwayland": "xwayland",
    "xhost": "x11-xserver-utils",
    "mako": "mako-notifier",
    "busctl": "systemd",
    "wtype": "wtype",
    "foot": "foot",
}
TEST_CLIENTS = {"chromium": "chromium", "npm": "npm"}
TEST_LIBRARIES = ["libatomic1"]  # for the builds of Node that the test clients bring

NEWEST_PYTHON = "3.15"
MAIN_JOB = [
    "tests/end_to_end/test_main_job.py::test_from_the_checkout",
    "tests/ui/test_event_loop.py",
]
# Not the whole `dev` extra, parts of which get their builds for a new Python late.
MAIN_JOB_PACKAGES = ["hypothesis", "pillow", "psutil", "pytest", "pytest-timeout"]


def main(command="", *arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Kite Desktop needs Python 3.11 or later.")
    if command == "try":
        has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
        set_up("tour", {} if has_screen else VIRTUAL_DESKTOP)
        run(PYTHON, "-m", "installers.tour")
    elif command == "test":
        set_up("dev", VIRTUAL_DESKTOP | WAYLAND_DESKTOP | TEST_CLIENTS, TEST_LIBRARIES)
        run(PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments)
    elif command == "check":
        set_up("dev", {})
        run(PYTHON, "-m", "ruff", "format", "--check")
        run(PYTHON, "-m", "ruff", "check")
        run(PYTHON, "-m", "mypy")
        run(PYTHON.with_name("lint-imports"))
    elif command == "main-job":
        install_system_packages(VIRTUAL_DESKTOP | {"chromium": "chromium"}, ())
        for version in arguments or [NEWEST_PYTHON]:
            run_main_job(version)
    else:
        sys.exit(__doc__)


def run_main_job(version):
    folder = CHECKOUT / "build" / f"python{version}"
    environment = folder / "environment"
    install_python_packages(find_python(version, folder), environment, ".", *MAIN_JOB_PACKAGES)
    run(environment / INTERPRETER, "-m", "pytest", *MAIN_JOB)


def find_python(version, folder):
    """That version of Python from the PATH, or else installed into `folder` by micromamba."""
    on_path = shutil.which(f"python{version}")
    # A version manager's shim is on the PATH even when it refuses to run.
    if on_path and subprocess.run([on_path, "-V"], capture_output=True).returncode == 0:
        return on_path
    prefix = folder / "conda"
    if not (prefix / INTERPRETER).exists():
        if not shutil.which("micromamba"):
            sys.exit(f"Put python{version} on the PATH, or micromamba, which can install it.")
        say(f"Installing Python {version} into {prefix}")
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", prefix]
        run(*create, "--override-channels", "--channel", "conda-forge", f"python={version}")
    return prefix / INTERPRETER


def set_up(extra, programs, libraries=()):
    if sys.platform == "linux":
        install_system_packages(programs, libraries)
    install_python_packages(sys.executable, ENVIRONMENT, f".[{extra}]")


def install_system_packages(programs, libraries):
    absent = [program for program in programs if not shutil.which(program)]
    if not shutil.which("apt-get"):
        if absent:
            say(f"Install these with your package manager first: {' '.join(absent)}")
        return  # the app names any library that Qt lacks

    sys.path.insert(0, str(CHECKOUT))
    from kite_desktop.desktop.display import DEBIAN_PACKAGES

    installed = installed_debian_packages()
    packages = [name for name in (*DEBIAN_PACKAGES.split(), *libraries) if name not in installed]
    packages += [programs[program] for program in absent]
    if not importlib.util.find_spec("ensurepip"):  # Debian ships it apart from Python
        packages.append(f"python3.{sys.version_info.minor}-venv")
    if not packages:
        return

    update = ["apt-get", "update", "-qq"]
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]
    line = f"sudo {shlex.join(update)} && sudo {shlex.join(install)}"
    if os.geteuid() == 0:
        sudo = []
    elif shutil.which("sudo") and agrees(f"These system packages are missing. Run this?\n  {line}"):
        sudo = ["sudo"]
    else:
        sys.exit(f"Some system packages are missing. Run this, then try again:\n  {line}")
    say(f"Installing {' '.join(packages)}")
    run(*sudo, *update)
    run(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install, stdout=subprocess.DEVNULL)


def installed_debian_packages():
    """With the names that they provide, since releases rename their libraries."""
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    rows = (line.replace(",", " ").split() for line in lines)
    return {name for status, *names in rows if status == "installed" for name in names}


def install_python_packages(python, environment, project, *others):
    wanted = (CHECKOUT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    wanted += shlex.join([project, *others]).encode()
    done = environment / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if done.exists():
        return
    say(f"Installing Python packages into {environment}. The first time takes a few minutes.")
    run(python, "-m", "venv", environment)
    pip = [environment / INTERPRETER, "-m", "pip", "install", "--disable-pip-version-check"]
    run(*pip, "--quiet", "--constraint", CONSTRAINTS, "--editable", project, *others)
    done.touch()


def agrees(question):
    return sys.stdin.isatty() and input(f"{question}\n[y/N] ").strip().lower() in ("y", "yes")


def say(text):
    print(text, flush=True)


def run(*command, **options):
    if status := subprocess.run(command, cwd=CHECKOUT, **options).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
