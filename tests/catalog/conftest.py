import asyncio
import csv
import gzip
import io
from datetime import datetime

import pytest

from kite_desktop.base.clock import IST
from kite_desktop.catalog.catalog import Catalog
from tests.support.clock import MovableClock
from tests.support.instrument_feed import CSV, InstrumentFeed, Reply
from tests.support.waiting import TIMEOUT

DAY_OF_THE_DUMP = datetime(2026, 5, 11, 10, tzinfo=IST)


@pytest.fixture
def feed():
    with InstrumentFeed() as server:
        yield server


@pytest.fixture
async def open_catalog(tmp_path, feed, clock):
    """Each call is a new run of the app on the same folder."""
    opened = []

    def open_one():
        opened.append(Catalog(tmp_path / "a folder #1 100%", feed.root, clock))
        return opened[-1]

    yield open_one
    for catalog in opened:
        await catalog.close()


@pytest.fixture
def catalog(open_catalog):
    return open_catalog()


@pytest.fixture(scope="session")
def download_index(tmp_path_factory):
    async def download(root, clock):
        catalog = Catalog(tmp_path_factory.mktemp("catalog"), root, clock)
        index = await catalog.ready(TIMEOUT * 3)
        await catalog.close()
        assert index, catalog.failure
        return index

    return lambda root, clock: asyncio.run(download(root, clock))


@pytest.fixture(scope="session")
def real_dump(zerodha_data):
    return gzip.decompress((zerodha_data / "instruments.csv.gz").read_bytes())


@pytest.fixture(scope="session")
def real_rows(real_dump):
    """The dump as a plain list, in search order."""
    rows = list(csv.DictReader(io.StringIO(real_dump.decode())))
    for row in rows:
        row["id"] = f"{row['exchange']}:{row['tradingsymbol']}"
    return sorted(rows, key=lambda row: (row["id"], int(row["instrument_token"])))


@pytest.fixture(scope="session")
def index_of_the_dump(real_dump, download_index):
    def on(day):
        with InstrumentFeed() as server:
            server.replies[CSV] = Reply(real_dump, zipped=True)
            return download_index(server.root, MovableClock(day))

    return on


@pytest.fixture(scope="session")
def real_index(index_of_the_dump):
    return index_of_the_dump(DAY_OF_THE_DUMP)


@pytest.fixture(scope="session")
def commodity_index(index_of_the_dump):
    """The dump on a day when its commodity and currency contracts, too, had not expired."""
    return index_of_the_dump(datetime(2025, 11, 20, 10, tzinfo=IST))
