"""The app's look in light and dark. Widgets pick a style with their `role` property."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from kite_desktop.base.bundled import RESOURCES


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    line: str
    hover: str
    text: str
    muted: str
    accent: str  # also a purchase
    sell: str
    good: str
    bad: str
    on_colour: str  # text on any of the four above
    caution: str
    caution_wash: str
    accent_wash: str


LIGHT = Colours(
    window="#f5f6f8",
    card="#ffffff",
    line="#dde1e8",
    hover="#ebedf2",
    text="#1b1f27",
    muted="#5d6575",
    accent="#2457d6",
    sell="#c2410c",
    good="#15794a",
    bad="#c0312b",
    on_colour="#ffffff",
    caution="#6b4700",
    caution_wash="#fdf0cd",
    accent_wash="#e3ebfd",
)
DARK = Colours(
    window="#16181d",
    card="#20232b",
    line="#343946",
    hover="#2b2f3a",
    text="#e9ebf0",
    muted="#a0a7b6",
    accent="#7da5ff",
    sell="#ff9d66",
    good="#55cb92",
    bad="#ff8178",
    on_colour="#10131a",
    caution="#f6d37e",
    caution_wash="#3b3013",
    accent_wash="#222f4f",
)

_current = LIGHT


def colours() -> Colours:
    """For widgets that paint themselves. Ask at each paint, since the theme can change."""
    return _current


def follow_system(application: QApplication) -> None:
    hints = application.styleHints()
    hints.colorSchemeChanged.connect(_apply_scheme)
    _apply_scheme(hints.colorScheme())


def apply(chosen: Colours) -> None:
    global _current
    _current = chosen
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(_palette(chosen))
    points = application.font().pointSizeF()
    sizes = {
        "small": f"{points * 0.9:.1f}pt",
        "large": f"{points * 1.2:.1f}pt",
        "huge": f"{points * 1.75:.1f}pt",
    }
    images = {
        "controls": (RESOURCES / "controls").as_posix(),
        "scheme": "dark" if chosen is DARK else "light",
    }
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen) | sizes | images))


def _apply_scheme(scheme: Qt.ColorScheme) -> None:
    apply(DARK if scheme == Qt.ColorScheme.Dark else LIGHT)


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.card), QColor(chosen.window))
    for colour, roles in (
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.card, (role.Base, role.ToolTipBase)),
        (chosen.window, (role.AlternateBase,)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
        (chosen.on_colour, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.muted))
    return palette
