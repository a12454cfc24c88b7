"""The pages that the app itself shows in a browser."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from string import Template
from typing import Literal

from kite_desktop.base.bundled import RESOURCES


@dataclass(frozen=True)
class Form:
    """A button that posts hidden fields to another site."""

    label: str
    action: str
    fields: Mapping[str, str]

    def render(self) -> str:
        hidden = "".join(
            f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
            for name, value in self.fields.items()
        )
        button = f'<button id="continue">{escape(self.label)}</button>'
        return f'<form method="post" action="{escape(self.action)}">{hidden}{button}</form>'


@dataclass(frozen=True)
class Page:
    """A short message for the browser, which may carry a form."""

    tone: Literal["good", "bad", "neutral"]
    title: str
    paragraphs: tuple[str, ...]
    form: Form | None = None

    def render(self) -> str:
        template = Template((RESOURCES / "pages" / "message.html").read_text(encoding="utf-8"))
        body = "".join(f"<p>{escape(text)}</p>" for text in self.paragraphs)
        form = self.form.render() if self.form else ""
        return template.substitute(tone=self.tone, title=escape(self.title), body=body + form)
