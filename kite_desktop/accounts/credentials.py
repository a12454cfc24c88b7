"""A profile's secrets, as the keyring holds them."""

import re
from datetime import time
from typing import Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from kite_desktop.base.errors import InvalidInput
from kite_desktop.base.redaction import keep_secret
from kite_desktop.base.text import plain

SESSIONS_END_AT = time(6)


class AppKeys(BaseModel):
    """The Kite app that the person registered, and the user that the profile is tied to."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    api_key: str
    api_secret: str = Field(repr=False)
    user_id: str | None = None  # set by the first login

    def model_post_init(self, _context: object) -> None:
        keep_secret(self.api_secret)

    @classmethod
    def from_typed(cls, api_key: str, api_secret: str) -> Self:
        """The keys as a person pasted them, cleaned and checked.

        Raises InvalidInput, which never quotes what was typed.
        """
        keys = cls(
            api_key=_pasted(api_key, "API key"), api_secret=_pasted(api_secret, "API secret")
        )
        if keys.api_key == keys.api_secret:
            raise InvalidInput("The API key and the API secret are the same. Copy each one again.")
        return keys


class Login(BaseModel):
    """One day's Kite session: its access token, its user and when it ends."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    id: str  # ours, and safe to show
    access_token: str = Field(repr=False)
    user_id: str
    user_name: str
    created_at: AwareDatetime
    expires_at: AwareDatetime


def _pasted(text: str, label: str) -> str:
    value = plain(text).strip("\"' ")
    if not re.fullmatch(r"[A-Za-z0-9_-]{4,128}", value):
        raise InvalidInput(
            f"The {label} should be one word of letters and digits. "
            "Copy it from your app's page at developers.kite.trade."
        )
    return value
