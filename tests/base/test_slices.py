"""Work in slices gives what it would have given at once, and lets other work in between."""

import asyncio
import json
import weakref
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kite_desktop.base import slices
from kite_desktop.base.slices import decode_in_slices, free_in_slices

SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(),
)
VALUES = st.recursive(SCALARS, lambda it: st.lists(it) | st.dictionaries(st.text(), it))
ROWS = json.dumps([{"tradingsymbol": f"SHARE{number}"} for number in range(10_000)])


class Row:
    pass


@given(VALUES, st.booleans())
def test_any_reply_decodes_as_it_would_at_once(data, is_ascii):
    reply = {"status": "success", "data": data}
    with mock.patch.object(slices, "_DECODED_AT_ONCE", 30):
        assert asyncio.run(decode_in_slices(json.dumps(reply, ensure_ascii=is_ascii))) == reply


@pytest.mark.parametrize(
    "text",
    [ROWS[:-1], ROWS + "]", ROWS[:-1] + ", NaN]", ROWS[:-1] + ", 1e999]", f"<html>{ROWS}</html>"],
    ids=["cut short", "too long", "not a number", "infinite", "a page"],
)
async def test_a_large_reply_that_is_not_json_is_refused_whole(text):
    with pytest.raises(ValueError):  # noqa: PT011 - each library has its own words
        await decode_in_slices(text)


async def test_an_object_of_many_small_parts_is_decoded_a_part_at_a_time(monkeypatch):
    monkeypatch.setattr(slices, "_SLICE", -1)
    quotes = {f"NSE:SHARE{number}": {"depth": "0" * 500} for number in range(500)}
    decoding, turns = asyncio.ensure_future(decode_in_slices(json.dumps(quotes))), 0

    while not decoding.done():
        turns += 1
        await asyncio.sleep(0)

    assert decoding.result() == quotes
    assert turns >= len(quotes)


async def test_other_work_runs_while_a_large_reply_is_decoded():
    other = asyncio.ensure_future(asyncio.sleep(0))

    assert len((await decode_in_slices(f'{{"data": {ROWS}}}'))["data"]) == 10_000
    assert other.done()


async def test_rows_last_as_long_as_their_owner_and_then_go_a_few_at_a_time():
    owner = Row()
    owner.rows = [Row() for _ in range(1000)]
    alive = weakref.WeakSet(owner.rows)
    free_in_slices(owner, owner.rows)
    await asyncio.sleep(0)
    assert len(alive) == 1000

    del owner
    counts = []
    for _ in range(5):
        counts.append(len(alive))
        await asyncio.sleep(0)

    assert counts == [800, 600, 400, 200, 0]


async def test_what_its_owner_works_out_later_is_freed_in_slices_too():
    owner = Row()
    owner.first, owner.second = Row(), Row()
    free_in_slices(owner, vars(owner).values(), at_once=1)
    owner.third, owner.fourth = Row(), Row()
    alive = weakref.WeakSet(vars(owner).values())

    del owner
    counts = []
    for _ in range(4):
        counts.append(len(alive))
        await asyncio.sleep(0)

    assert counts == [3, 2, 1, 0]
