"""Changing a preference."""

import asyncio

from kite_desktop.accounts.settings import Settings
from kite_desktop.base.errors import UserError


async def save_setting(settings: Settings, name: str, value: object) -> None:
    """Change one setting and save it. Raises UserError, with the setting as it was."""
    before = getattr(settings, name)
    setattr(settings, name, value)
    try:
        await asyncio.to_thread(settings.save)
    except OSError as error:
        setattr(settings, name, before)
        raise UserError(f"The setting could not be saved: {error.strerror}.") from None
