"""The folder of editions. Each has a name of its own: Windows can't replace an open file."""

from contextlib import suppress
from pathlib import Path

_PREFIX = "instruments-"
_SUFFIX = ".sqlite"


def newest(folder: Path) -> Path | None:
    return max(folder.glob(f"{_PREFIX}{'[0-9]' * 8}{_SUFFIX}"), default=None)


def next_file(folder: Path) -> Path:
    last = newest(folder)
    number = int(last.stem.removeprefix(_PREFIX)) + 1 if last else 1
    return folder / f"{_PREFIX}{number:08}{_SUFFIX}"


def sweep(folder: Path, keep: Path | None) -> None:
    """Delete other editions and drafts. One that Windows holds open goes the next time."""
    for file in folder.glob(f"{_PREFIX}*"):
        if file != keep:
            with suppress(OSError):
                file.unlink()
