"""The pieces of a web page. Each escapes the text that it is given."""

from collections.abc import Iterable, Sequence
from html import escape
from string import Template

from starlette.responses import HTMLResponse

from kite_desktop.base.bundled import RESOURCES

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
}


def page(title: str, *pieces: str, status: int = 200) -> HTMLResponse:
    layout = Template((RESOURCES / "practice" / "page.html").read_text("utf-8"))
    html = layout.substitute(title=escape(title), body="\n".join(pieces))
    return HTMLResponse(html, status, _HEADERS)


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def button(name: str, label: str, action: str = "") -> str:
    """A form that posts to `action`, or back to the page's own address."""
    target = f' action="{escape(action)}"' if action else ""
    return (
        f'<form method="post"{target}>'
        f'<button id="{escape(name)}" autofocus>{escape(label)}</button></form>'
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A row that starts with BUY or SELL is coloured to match."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(
        f'<tr class="{escape(str(row[0]))}">'
        + "".join(f"<td>{escape(str(cell))}</td>" for cell in row)
        + "</tr>"
        for row in rows
    )
    return f'<div class="scroll"><table><tr>{head}</tr>{body}</table></div>'
