"""Where the icons, help pages and web pages are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_CHECKOUT = _PACKAGE.parent

# A wheel carries them inside the package; a checkout keeps them beside it.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _CHECKOUT) / "resources"
