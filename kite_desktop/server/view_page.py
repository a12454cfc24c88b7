"""The one HTML resource that draws every view, and how Apps clients are told about it."""

import functools
import re

import mcp_types
from mcp import MCPError
from mcp.server.apps import APP_MIME_TYPE

from kite_desktop.base.bundled import RESOURCES
from kite_desktop.base.text import plain

TOOL = "open_kite_view"
URI = "ui://kite-desktop/view.html"

_SOURCE = RESOURCES / "view"
_IMPORT = re.compile(r'^import [^;]+ from "\./([\w-]+\.js)";\n', re.MULTILINE)
_STYLESHEET = re.compile(r'<link rel="stylesheet" href="([\w-]+\.css)">')
_SCRIPT = re.compile(r'<script type="module" src="([\w-]+\.js)"></script>')
_META = {"ui": {"csp": {"connectDomains": [], "resourceDomains": []}, "prefersBorder": True}}

RESOURCE = mcp_types.Resource(
    uri=URI, name="kite-view", title="Kite view", mime_type=APP_MIME_TYPE, _meta=_META
)


def read(uri: str) -> mcp_types.ReadResourceResult:
    if uri != URI:
        message = f"There is no resource {plain(uri, 100)}"
        raise MCPError(code=mcp_types.INVALID_PARAMS, message=message, data={"uri": uri})
    page = mcp_types.TextResourceContents(
        uri=URI, mime_type=APP_MIME_TYPE, text=_html(), _meta=_META
    )
    return mcp_types.ReadResourceResult(contents=[page])


def kept_from_views(tool: mcp_types.Tool) -> mcp_types.Tool:
    """The host refuses a page's call to a tool marked like this."""
    return tool.model_copy(update={"meta": {"ui": {"visibility": ["model"]}}})


@functools.cache
def _html() -> str:
    page = _STYLESHEET.sub(lambda it: f"<style>\n{_source(it[1])}</style>", _source("index.html"))
    return _SCRIPT.sub(lambda it: f'<script type="module">\n{_module(it[1], set())}</script>', page)


def _module(name: str, included: set[str]) -> str:
    """A module with each import replaced by its text, once. They end up sharing one scope."""
    if name in included:
        return ""
    included.add(name)
    return _IMPORT.sub(lambda it: _module(it[1], included), _source(name))


def _source(name: str) -> str:
    return (_SOURCE / name).read_text(encoding="utf-8")
