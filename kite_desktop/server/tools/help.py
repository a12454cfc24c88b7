"""The `help` tool."""

from typing import Any

from mcp.extensions.skills.catalog import SkillCatalog
from pydantic import Field

from kite_desktop.arguments.types import Arguments
from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.text import plain
from kite_desktop.server import skills
from kite_desktop.server.call import Call
from kite_desktop.server.tool import Tool

tool = Tool(
    "help",
    "Help",
    "Short workflows for these tools. Start at / and follow the child keys.",
    selector=None,
    is_offered=lambda request: not skills.takes_skills(request),
)


class Topic(Arguments):
    key: str = Field("/", max_length=200)


@tool.mode(needs_login=False)
async def read_page(_call: Call, arguments: Topic) -> dict[str, Any]:
    """A page of Markdown, and the keys of the pages under it."""
    pages, key = _pages(await skills.catalog()), arguments.key.rstrip("/")
    if key not in pages:
        raise InvalidInput(
            f"There is no help at '{plain(arguments.key, 60)}'. Keys are exact and case-sensitive. "
            f'Call help with {{"key": "/"}} and follow its children, or use one of '
            f"{', '.join(filter(None, pages))}."
        )
    children = [each for each in pages if each and each.rpartition("/")[0] == key]
    return {"key": key or "/", "markdown": pages[key], "children": children}


def _pages(catalog: SkillCatalog) -> dict[str, str | bytes]:
    """By key, with no trailing slash: the root's is empty."""
    topics = sorted(f"- `/{it.name}`: {it.description}\n" for it in catalog.skills.values())
    root = "# Kite Desktop workflows\n\nRead one by passing its key to `help`.\n\n" + "".join(
        topics
    )
    pages = {
        "/" + path.replace("/references/", "/").removesuffix("/SKILL.md").removesuffix(".md"): text
        for path, text in catalog.files.items()
    }
    return {"": root, **dict(sorted(pages.items()))}
