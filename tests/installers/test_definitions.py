"""What can be known about the installers without building them."""

import configparser
import os
import plistlib
import re
import shutil
import subprocess
import sys
from importlib import metadata

import pytest

from installers.bundle import contents
from installers.linux import package as linux
from installers.macos import package as macos
from installers.project import ROOT, VERSION
from installers.windows import package as windows
from kite_desktop.base.executables import RUNNABLE_MODULES

MENU_ENTRY = ROOT / "installers/linux/kite-desktop.desktop"
WORKFLOW = ROOT / ".github/workflows/release.yml"


def test_every_installer_has_the_apps_version():
    assert metadata.version("kite-desktop") == VERSION
    assert re.fullmatch(r"\d+\.\d+\.\d+", VERSION)  # Windows and macOS accept only numbers
    assert macos.INFO_PLIST["CFBundleShortVersionString"] == VERSION
    for file in (linux.DEB, linux.TARBALL, windows.INSTALLER, macos.DISK_IMAGE):
        assert file.name.startswith(f"kite-desktop-{VERSION}-")  # which a release's tag must match


def test_the_menu_entry_starts_the_installed_tray():
    entry = configparser.ConfigParser()
    entry.read(MENU_ENTRY)
    assert entry["Desktop Entry"]["Exec"] == f"/{linux.APP}/kite-desktop"
    assert (ROOT / "resources/icons" / f"{entry['Desktop Entry']['Icon']}.svg").is_file()


def test_the_mac_app_has_windows_but_no_dock_icon():
    info = plistlib.loads(plistlib.dumps(macos.INFO_PLIST))
    assert (info["LSUIElement"], info["LSBackgroundOnly"]) == (True, False)
    assert info["CFBundleExecutable"] == "kite-desktop"


def test_signing_lets_no_other_program_into_the_mac_app():
    # This one is for ctypes, through which the Keychain is reached.
    entitlements = plistlib.loads(macos.ENTITLEMENTS.read_bytes())
    assert entitlements == {"com.apple.security.cs.allow-unsigned-executable-memory": True}


@pytest.mark.skipif(sys.platform == "win32", reason="it makes a symbolic link")
def test_a_disk_image_is_signed_then_notarised_only_when_asked(tmp_path, monkeypatch):
    def steps():
        commands = []
        monkeypatch.setattr(macos, "run", lambda *command: commands.append(command))
        macos.package(tmp_path / "frozen")
        return [" ".join(command[:2]) for command in commands[2:]]

    monkeypatch.delenv(macos.IDENTITY_VARIABLE, raising=False)
    monkeypatch.delenv(macos.NOTARY_VARIABLE, raising=False)
    assert steps() == ["hdiutil create"]
    monkeypatch.setenv(macos.IDENTITY_VARIABLE, "Developer ID Application")
    monkeypatch.setenv(macos.NOTARY_VARIABLE, "release")
    assert steps() == ["hdiutil create", "codesign --sign", "xcrun notarytool", "xcrun stapler"]


def test_modules_that_are_imported_by_name_are_bundled():
    by_name = {*RUNNABLE_MODULES, "kite_desktop.commands.quit", "kite_desktop.link.launch"}
    assert by_name <= set(contents.unseen_imports())


@pytest.mark.parametrize(
    "layout",
    [
        "PySide6/Qt/lib/libQt6{}.so.6",
        "PySide6/Qt6{}.dll",
        "PySide6/Qt/lib/Qt{0}.framework/Versions/A/Qt{0}",
    ],
)
def test_trimming_keeps_each_qt_module_that_the_app_imports(layout):
    source = "".join(file.read_text("utf-8") for file in ROOT.glob("kite_desktop/**/*.py"))
    used = sorted(set(re.findall(r"PySide6\.Qt(\w+)", source)))
    found = [(layout.format(module), "site-packages", "BINARY") for module in [*used, "Quick"]]
    assert contents.trimmed(found) == found[:-1]


def test_the_workflow_names_tests_that_exist():
    named = re.findall(r"tests/[\w/.]+", WORKFLOW.read_text())
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.skipif(sys.platform != "linux", reason="it runs on Linux runners")
def test_the_workflow_installs_what_the_tests_need(tmp_path):
    stand_ins = {
        "sudo": 'exec "$@"',
        "apt-get": f'echo "$@" >> "{tmp_path}/asked"',
        "dpkg-query": "",
        # Answers as root would, so that nobody is asked about sudo.
        "python": f'exec "{sys.executable}" -c "import os; os.geteuid = int; $3"',
    }
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
    environment = {"PATH": f"{tmp_path}:{os.defpath}"}
    subprocess.run([WORKFLOW.with_name("install-desktop")], cwd=ROOT, env=environment, check=True)
    assert {"libxcb-cursor0", "libatomic1"} <= set((tmp_path / "asked").read_text().split())


@pytest.mark.parametrize(
    "command",
    [
        ("actionlint", WORKFLOW),
        ("desktop-file-validate", MENU_ENTRY),
        ("shellcheck", MENU_ENTRY.with_name("prerm"), MENU_ENTRY.with_name("postinst")),
    ],
    ids=lambda command: command[0],
)
def test_its_own_linter_accepts_it(command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    linting = subprocess.run(command, capture_output=True, text=True)
    assert (linting.returncode, linting.stdout) == (0, "")
