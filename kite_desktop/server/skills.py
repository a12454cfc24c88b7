"""The bundled workflows: Skills for clients that take them, and `help` pages for the rest."""

import asyncio
import functools

from mcp.extensions.skills.catalog import SkillCatalog
from mcp.extensions.skills.server import Skills

from kite_desktop.base.bundled import RESOURCES
from kite_desktop.server.call import RequestContext


def extension() -> Skills:
    return Skills(get_catalog=lambda _request: catalog())


def takes_skills(request: RequestContext) -> bool:
    capabilities = request.session.client_capabilities
    return Skills.identifier in ((capabilities and capabilities.extensions) or ())


async def catalog() -> SkillCatalog:
    """Read when first wanted, which keeps the files and YAML out of the tray's start."""
    return await asyncio.to_thread(_read)


@functools.cache
def _read() -> SkillCatalog:
    # Some installers link a package's files into place.
    return SkillCatalog(RESOURCES / "skills", follow_symlinks=True)
