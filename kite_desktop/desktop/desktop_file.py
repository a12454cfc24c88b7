"""The text of a Linux desktop entry that starts the tray."""

import re
from collections.abc import Mapping, Sequence


def desktop_file(command: Sequence[str], env: Mapping[str, str], **keys: str) -> bytes:
    # Always through `env`: GLib looks for the first word before it turns %% back into %.
    words = [*(f"{name}={value}" for name, value in env.items()), *command]
    values = {
        "Type": "Application",
        "Name": "Kite Desktop",
        **keys,
        "Exec": f"env {' '.join(map(_quoted, words))}",
        "TryExec": command[0],  # desktops skip the entry once this has been uninstalled
    }
    lines = (f"{key}={_escaped(value)}\n" for key, value in values.items())
    return f"[Desktop Entry]\n{''.join(lines)}".encode()


def _quoted(word: str) -> str:
    argument = re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%")
    return f'"{argument}"'


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\n", "\\n")
