"""How a profile's requests reach Kite, which takes orders only from whitelisted addresses."""

from base64 import b64encode
from typing import Literal
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from kite_desktop.base.redaction import keep_secret


class Route(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    static_ip: bool = True  # without one, approved orders are finished on Kite's own pages
    # Kite is dual-stack, and a home's IPv6 address rotates even where its IPv4 one is fixed.
    ip_version: Literal[4, 6] = 4
    proxy: str | None = Field(None, repr=False)

    @field_validator("proxy")
    @classmethod
    def _check_proxy(cls, proxy: str | None) -> str | None:
        if not proxy or not (proxy := proxy.strip()):
            return None
        try:
            url = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
            is_usable = url.scheme in ("http", "https") and url.hostname and url.port
        except ValueError:  # its message can quote the password
            is_usable = False
        if not is_usable:
            raise ValueError(
                "write the proxy as http://host:port or http://user:password@host:port"
            )
        if url.password:
            credentials = unquote(f"{url.username}:{url.password}").encode()
            keep_secret(url.password, unquote(url.password), b64encode(credentials).decode())
        return url.geturl()
