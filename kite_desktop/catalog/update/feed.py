"""Kite's two instrument feeds, read as streams of rows.

This uses `urllib` because httpx would add half again to the worker's memory.
"""

import csv
import gzip
import io
import ssl
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from typing import TextIO
from urllib.error import HTTPError, URLError

import certifi
import orjson

from kite_desktop import __version__
from kite_desktop.catalog.instrument import TRADED_IN_UNITS
from kite_desktop.catalog.record import Record

_HEADERS = {
    "Accept-Encoding": "gzip",
    "User-Agent": f"kite-desktop/{__version__}",
    "X-Kite-Version": "3",
}
_TIMEOUT = 30
_LONGEST_LINE = 1 << 16

_CUT_SHORT = "the download was cut short"
_NOT_A_LIST = "the reply was not a list of instruments"


class FeedError(Exception):
    """A failed download. Its text completes "The instrument list could not be updated: ..."."""


def json_rows(root: str) -> Iterator[Record]:
    """The undocumented feed with every field, a JSON object to a line."""
    with _download(f"{root}/instruments.json") as text:
        while line := text.readline(_LONGEST_LINE):
            if line.isspace():
                continue
            if not isinstance(row := orjson.loads(line), dict):
                raise FeedError(_NOT_A_LIST)
            yield row


def csv_rows(root: str) -> Iterator[Record]:
    """The documented feed, under the other's field names. Its numbers are still text."""
    with _download(f"{root}/instruments") as text:
        lines = filter(None, csv.reader(text, strict=True))
        columns = ["expiry_date" if name == "expiry" else name for name in next(lines, ())]
        if columns and "tradingsymbol" not in columns:
            raise FeedError(_NOT_A_LIST)
        for values in lines:
            if len(values) != len(columns):
                raise FeedError(_CUT_SHORT)
            row: Record = dict(zip(columns, values, strict=True))
            if row.get("exchange") in TRADED_IN_UNITS:
                row["multiplier"] = 1
            yield row


@contextmanager
def _download(url: str) -> Iterator[TextIO]:
    """The body, to be read to its end. Raises FeedError unless all of it arrived."""
    # Both handlers are given so that the environment chooses neither a proxy nor whom to trust.
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=_trust(url))
    )
    try:
        with opener.open(urllib.request.Request(url, headers=_HEADERS), None, _TIMEOUT) as reply:
            zipped = reply.headers.get("Content-Encoding") == "gzip"
            if not (zipped or reply.chunked or reply.length is not None):
                raise FeedError("the reply had no length, so it may have been cut short")
            body = gzip.GzipFile(fileobj=reply) if zipped else reply
            yield io.TextIOWrapper(body, "utf-8-sig", "replace", newline="\n")
            if reply.length:
                raise FeedError(_CUT_SHORT)
    except HTTPError as error:
        raise FeedError(f"Kite answered with HTTP {error.code}") from error
    except URLError as error:
        raise FeedError(f"Kite could not be reached ({error.reason})") from error
    except TimeoutError as error:
        raise FeedError("Kite stopped answering") from error
    except (gzip.BadGzipFile, zlib.error, csv.Error, orjson.JSONDecodeError) as error:
        raise FeedError(_NOT_A_LIST) from error
    except (HTTPException, EOFError, OSError) as error:
        raise FeedError(_CUT_SHORT) from error


def _trust(url: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if url.startswith("https:"):
        context.load_verify_locations(certifi.where())
    return context
