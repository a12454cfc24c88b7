"""The checks that `kite doctor` can run when the tray is down."""

from pathlib import Path

from kite_desktop.accounts.settings import Settings
from kite_desktop.accounts.vault import system_keyring
from kite_desktop.base.errors import UserError
from kite_desktop.base.local_server_guard import local_kite_variables
from kite_desktop.doctor import computer
from kite_desktop.doctor.check import Check
from kite_desktop.doctor.clients import client_configs
from kite_desktop.home import state_folder


def checks_without_tray() -> list[dict[str, str]]:
    """The findings, as JSON objects. It blocks, but reads no secret, so nothing prompts."""
    folder = Path(state_folder())
    found = [
        computer.KEYRING_UNUSED
        if local_kite_variables()
        else computer.keyring(bool(system_keyring()))
    ]
    if folder.is_dir() and (fault := computer.write_fault(folder)):
        found.append(Check("Disk", "failed", fault, "Free some disk space."))
    try:
        settings = Settings.load(folder)
    except UserError as error:
        remedy = "Kite Desktop won't start until that file is mended or removed."
        found += [Check("Settings", "failed", str(error), remedy), *client_configs(folder, None)]
    else:
        found += [
            computer.callback_port(settings.callback_port, is_ours=False),
            *client_configs(folder, settings.profile_names),
        ]
    return [check.as_json() for check in found]
