"""The licences of what the frozen folder holds, gathered from the copies that went into it."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from installers.bundle.contents import Entry, is_linux_system_library
from installers.project import NAME, ROOT, output_of

_FILE = "LICENSES.txt"
_LICENCE_FILE = re.compile(r"(?i)\.dist-info/(licenses/|licen[cs]e|copying|notice)")
_QT_TERMS = [Path(__file__).with_name("licenses") / f"{it}.txt" for it in ("Qt", "LGPL-3", "GPL-3")]


def write(folder: Path, bundled: list[Entry]) -> Entry:
    sections = [
        (NAME, _read(ROOT / "LICENSE")),
        (f"Qt {metadata.version('PySide6-Essentials')}", _read(*_QT_TERMS)),
        (f"Python {sys.version.split()[0]}", _read(_pythons_licence())),
        *_packages(bundled),
        *_system_libraries(bundled),
    ]
    rule = "=" * 79
    file = folder / _FILE
    file.write_text("".join(f"{rule}\n{a}\n{rule}\n\n{b}\n\n" for a, b in sections), "utf-8")
    return _FILE, str(file), "DATA"


def _packages(bundled: list[Entry]) -> Iterator[tuple[str, str]]:
    imported = {re.split(r"[./\\]", destination)[0] for destination, _, _ in bundled}
    owners = metadata.packages_distributions()
    for name in sorted({name for top in imported for name in owners.get(top, ())}, key=str.lower):
        package = metadata.distribution(name)
        files = [Path(it.locate()) for it in package.files or () if _LICENCE_FILE.search(str(it))]
        terms = package.metadata.get("License-Expression") or package.metadata.get("License")
        if not (text := _read(*files) or terms):
            sys.exit(f"{name} is in the build, but states no licence.")
        yield f"{name} {package.version}", text
        if crates := sorted(set(_rust_crates(package))):
            yield f"Compiled into {name}", "\n".join(crates)


def _rust_crates(package: metadata.Distribution) -> Iterator[str]:
    """A wheel's licence file covers its own code. Its bill of materials names the rest."""
    for file in package.files or ():
        if file.match("*.dist-info/sboms/*.cyclonedx.json"):
            for crate in json.loads(file.read_text("utf-8"))["components"]:
                terms = ", ".join(it["expression"] for it in crate.get("licenses", ()))
                yield f"{crate['name']} {crate['version']}: {terms or 'no licence stated'}"


def _system_libraries(bundled: list[Entry]) -> Iterator[tuple[str, str]]:
    for destination, source, _ in sorted(filter(is_linux_system_library, bundled)):
        if not destination.startswith("libpython"):
            file = Path(os.path.realpath(source)).name
            package = output_of("dpkg-query", "--search", f"*/lib/*-linux-gnu/{file}").split(":")[0]
            yield destination, _read(Path("/usr/share/doc", package, "copyright"))


def _pythons_licence() -> Path:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    return next(file for folder in folders for file in folder.glob("LICENSE*.txt"))


def _read(*files: Path) -> str:
    return "\n\n".join(file.read_text("utf-8", "replace").strip("\n") for file in files)
