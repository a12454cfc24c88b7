"""Kite's timestamps, which are Indian time with no zone written."""

from datetime import datetime

from kite_desktop.base.clock import IST


def as_timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(IST):%Y-%m-%d %H:%M:%S}"


def parse_timestamp(text: object) -> datetime | None:
    """None for each of Kite's ways to say "never": null, "" and the year 1."""
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    return None if moment.year == 1 else moment.replace(tzinfo=moment.tzinfo or IST)
