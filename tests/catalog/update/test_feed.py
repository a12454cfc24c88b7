"""What the catalog makes of Kite's feeds, whole and broken."""

import json
import os
from datetime import date
from decimal import Decimal

import pytest

from kite_desktop.catalog.record import FIELDS
from tests.support.instrument_feed import CSV, JSON, Reply, as_csv, as_json_lines, contract, listing
from tests.support.waiting import TIMEOUT

ROWS = [listing(f"NSE:S{number}", f'SHARE, "{number}" ₹') for number in range(600)]
LINES, TABLE = as_json_lines(ROWS), as_csv(ROWS)
PAGE = b"<!DOCTYPE html>\n<html><body>Attention required</body></html>\n"


def late_line_end(body):
    return body.index(b"\n", len(body) * 9 // 10) + 1


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        (JSON, Reply(LINES)),
        (JSON, Reply(LINES.rstrip(), framing="chunked")),
        (JSON, Reply(LINES, zipped=True, framing="none")),
        (JSON, Reply(b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"))),
        (CSV, Reply(TABLE, zipped=True, framing="chunked")),
        (CSV, Reply(TABLE + b"\n")),
    ],
)
async def test_every_form_of_the_feed_gives_the_same_instruments(catalog, feed, path, reply):
    feed.replies[path] = reply
    index = await catalog.ready(TIMEOUT)
    records, total = index.search(":", "id", 0, 1000)
    assert total == index.size == len(ROWS)
    for record, row in zip(records, sorted(ROWS, key=lambda row: row["id"]), strict=True):
        assert record.items() >= row.items()


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        (JSON, Reply(LINES, cut_at=late_line_end(LINES))),
        (JSON, Reply(LINES, cut_at=late_line_end(LINES), framing="chunked")),
        (JSON, Reply(LINES, cut_at=late_line_end(LINES), framing="none")),
        (JSON, Reply(LINES, zipped=True, cut_at=-4, framing="none")),
        (JSON, Reply(LINES[:-20])),
        (JSON, Reply(json.dumps(ROWS).encode())),
        (JSON, Reply(as_json_lines(ROWS[:100]))),
        (JSON, Reply(LINES[: late_line_end(LINES)] + PAGE)),
        (JSON, Reply(PAGE)),
        (JSON, Reply(b"[]")),
        (JSON, Reply(b"[" * 50_000)),
        (JSON, Reply(b'{"status": "error", "message": "Too many requests"}')),
        (JSON, Reply(as_json_lines([*ROWS, listing("NSE:X", {"a": 1})]))),
        (JSON, Reply()),
        (CSV, Reply(TABLE, cut_at=late_line_end(TABLE))),
        (CSV, Reply(TABLE, zipped=True, cut_at=2000, framing="none")),
        (CSV, Reply(TABLE[:-20])),
        (CSV, Reply(as_csv([]))),
        (CSV, Reply(PAGE)),
        (CSV, Reply()),
    ],
)
async def test_a_broken_download_keeps_the_old_index(catalog, feed, path, reply):
    feed.publish(ROWS)
    index = await catalog.ready(TIMEOUT)
    feed.replies = {path: reply}
    await catalog.refresh()
    assert catalog.index is index
    assert catalog.failure.startswith("The instrument list could not be updated: ")
    assert "unexpectedly" not in catalog.failure
    assert list(index.file.parent.iterdir()) == [index.file]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(PAGE, status=503), "HTTP 503"),
        (Reply(PAGE), "not a list of instruments"),
        (Reply(TABLE, cut_at=500), "cut short"),
        (Reply(), "no instruments"),
    ],
)
async def test_a_failure_names_its_cause(catalog, feed, reply, reason):
    feed.replies = {JSON: reply, CSV: reply}
    assert await catalog.ready(TIMEOUT) is None
    assert reason in catalog.failure


async def test_the_csv_serves_when_the_json_fails_midway(catalog, feed, caplog):
    rows = [
        contract("NFO:NIFTY", "2027-01-05", lot_size=65, last_price=0),
        contract("NFO:NIFTY", "2026-12-29"),
        contract("MCX:CRUDEOIL", "2027-01-19", multiplier=100),
    ]
    feed.replies = {JSON: Reply(LINES, cut_at=50_000), CSV: Reply(as_csv(rows))}
    index = await catalog.ready(TIMEOUT)
    assert (index.size, catalog.failure) == (3, None)
    assert "shorter instrument list, as the full one failed: the" in caplog.text
    today = index.find("NFO", "NIFTY27JANFUT")
    assert (today.active, today.multiplier, today.lot_size) == (True, 1, 65)
    assert (today.isin, today.freeze_quantity, today.strike) == (None, None, None)
    assert index.record("NFO:NIFTY27JANFUT")["last_price"] is None
    assert not index.find("NFO", "NIFTY26DECFUT").active
    assert index.find("MCX", "CRUDEOIL27JANFUT").multiplier is None


@pytest.mark.parametrize(
    ("crude", "believed"),
    [
        ({"lot_size": 1, "multiplier": 100}, [(1, 100), (1, 1)]),
        ({"lot_size": 1, "multiplier": 1}, [(1, None), (1, None)]),
        ({"lot_size": 100, "multiplier": 1}, [(None, None), (1, None)]),
        ({"lot_size": 10, "multiplier": 10}, [(None, None), (1, 1)]),
    ],
)
async def test_a_commoditys_size_is_believed_only_if_the_feed_gives_it_by_the_lot(
    catalog, feed, crude, believed
):
    rows = [
        contract("MCX:CRUDEOIL", "2027-01-19", **crude),
        contract("MCX:GOLDPETAL", "2027-01-29", multiplier=1),
    ]
    feed.publish(rows)
    index = await catalog.ready(TIMEOUT)
    found = [index.find("MCX", row["tradingsymbol"]) for row in rows]
    assert [(it.lot_size, it.multiplier) for it in found] == believed


async def test_only_a_derivative_has_a_freeze_quantity(catalog, feed):
    future = contract("NFO:NIFTY", "2027-01-26", lot_size=65, freeze_quantity=1801)
    feed.publish([listing("NSE:INFY", freeze_quantity=1), future])
    index = await catalog.ready(TIMEOUT)
    assert index.find("NSE", "INFY").freeze_quantity is None
    assert index.find("NFO", "NIFTY27JANFUT").freeze_quantity == 1801


async def test_every_field_passes_through(catalog, feed):
    samples = {str: "2027-01-28", int: 7, float: 0.0025, bool: False}
    row = {field: samples[kind] for field, kind in FIELDS.items()}
    row |= {"id": "CDS:X", "exchange": "CDS", "tradingsymbol": "X"}
    feed.publish([row | {"new_field": [1]}])
    index = await catalog.ready(TIMEOUT)
    assert json.dumps(index.record("CDS:X")) == json.dumps(row)
    assert len(row) == 29
    found = index.find("CDS", "X")
    assert (found.tick_size, found.expiry) == (Decimal("0.0025"), date(2027, 1, 28))


async def test_what_is_absent_or_nonsense_is_null(catalog, feed):
    nonsense = {"lot_size": "many", "tick_size": 1e300, "last_price": "n/a"}
    feed.publish(
        [
            {"id": "NSE:BARE", "instrument_token": 1},
            listing("NSE:ODD", expiry_date="soon", multiplier=0, **nonsense),
            {"id": "NSE:TOKENLESS"},
            {"instrument_token": 3},
        ]
    )
    index = await catalog.ready(TIMEOUT)
    assert index.size == 2
    known = {field for field, value in index.record("NSE:BARE").items() if value is not None}
    assert known == {"id", "instrument_token", "exchange", "tradingsymbol", "active"}
    odd = index.find("NSE", "ODD")
    assert (odd.lot_size, odd.tick_size, odd.expiry, odd.multiplier) == (None, None, None, None)
    assert index.record("NSE:ODD")["last_price"] is None


async def test_zerodhas_sample_loads(catalog, feed, zerodha_data):
    feed.replies[CSV] = Reply((zerodha_data / "kite-responses/instruments_all.csv").read_bytes())
    index = await catalog.ready(TIMEOUT)
    assert index.size == 99
    assert index.find("NSE", "CENTRALBK-BE").name == "CENTRAL BANK OF INDIA"


async def test_a_proxy_in_the_environment_is_ignored(catalog, feed, monkeypatch):
    for name in [name for name in os.environ if name.lower() == "no_proxy"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", feed.root)  # which would be asked for the whole URL
    feed.publish(ROWS)
    assert await catalog.ready(TIMEOUT)
    assert feed.requests == [JSON]
