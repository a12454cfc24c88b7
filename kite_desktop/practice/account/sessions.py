"""Logins, and the tokens that come of them."""

import hashlib
import secrets
from collections.abc import Mapping
from datetime import datetime, time, timedelta

from kite_desktop.base.clock import next_occurrence
from kite_desktop.practice import API_KEY, API_SECRET
from kite_desktop.practice.account.state import Account
from kite_desktop.practice.market.prices import Market
from kite_desktop.practice.options import Options
from kite_desktop.practice.protocol import Refusal, Row, stamp

_EXCHANGES = ("NSE", "BSE", "NFO", "BFO", "CDS", "MCX", "MF")
_TOKENS_END = time(6)
_REQUEST_TOKEN_LIFE = timedelta(minutes=5)


class Sessions:
    """The issuer and checker of request tokens and access tokens."""

    def __init__(self, account: Account, market: Market) -> None:
        self._account = account
        self._market = market
        self._request_tokens: dict[str, datetime] = {}

    def request_token(self) -> str:
        token = secrets.token_hex(16)
        self._request_tokens = self._unexpired(self._request_tokens)
        self._request_tokens[token] = self._market.now + _REQUEST_TOKEN_LIFE
        return token

    def access_token(self) -> str:
        token = secrets.token_hex(16)
        self._account.tokens = self._unexpired(self._account.tokens)
        self._account.tokens[_sha256(token)] = next_occurrence(_TOKENS_END, self._market.now)
        return token

    def exchange(self, form: Mapping[str, str]) -> Row:
        """Trade a request token, once, for an access token."""
        token = form.get("request_token", "")
        if form.get("api_key") != API_KEY:
            raise _bad_token("Invalid `api_key`.")
        if token not in self._unexpired(self._request_tokens):
            raise _bad_token("Token is invalid or has expired.")
        if form.get("checksum") != _sha256(API_KEY + token + API_SECRET):
            raise _bad_token("Invalid `checksum`.")
        del self._request_tokens[token]
        return {
            "api_key": API_KEY,
            "access_token": self.access_token(),
            "public_token": secrets.token_hex(16),
            "enctoken": secrets.token_urlsafe(48),
            "refresh_token": "",
            "silo": "",
            "login_time": stamp(self._market.now),
        }

    def check_header(self, authorization: str) -> None:
        scheme, _, credentials = authorization.partition(" ")
        api_key, _, token = credentials.partition(":")
        if scheme != "token" or not api_key or not token:
            raise Refusal("Invalid `api_key` or `access_token`.")
        self._check(api_key, token)

    def end(self, api_key: str, token: str) -> None:
        self._check(api_key, token)
        del self._account.tokens[_sha256(token)]

    def _check(self, api_key: str, token: str) -> None:
        ends = self._account.tokens.get(_sha256(token))
        if api_key != API_KEY or not ends or ends <= self._market.now:
            raise _bad_token("Incorrect `api_key` or `access_token`.")

    def _unexpired(self, tokens: dict[str, datetime]) -> dict[str, datetime]:
        return {token: ends for token, ends in tokens.items() if ends > self._market.now}


def profile(options: Options) -> Row:
    return {
        "user_id": options.user_id,
        "user_type": "individual",
        "email": "practice@example.com",
        "user_name": "Practice Account",
        "user_shortname": "Practice",
        "broker": "ZERODHA",
        "exchanges": [it for it in _EXCHANGES if it not in options.inactive_exchanges],
        "products": ["CNC", "NRML", "MIS", "MTF", "CO"],
        "order_types": ["MARKET", "LIMIT", "SL", "SL-M"],
        "avatar_url": None,
        "meta": {"demat_consent": options.demat_consent},
    }


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _bad_token(message: str) -> Refusal:
    return Refusal(message, "TokenException", 403)
