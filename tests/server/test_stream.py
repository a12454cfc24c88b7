"""What crosses the socket, seen by a client that sends exactly what it is told."""

import itertools

import pytest

from tests.safety.client import ERAS, Client


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("request_id", [7, 2**70, 'a "quoted" ₹'])
async def test_structured_content_is_the_texts_value_under_any_id(rig, era, request_id):
    async with Client(rig.home, era) as client:
        client.ids = itertools.repeat(request_id)
        reply = await client.call("portfolio", mode="holdings")
    assert reply["id"] == request_id
    assert reply.value["data"]
    assert reply["result"]["structuredContent"] == reply.value


@pytest.mark.parametrize("era", ERAS)
async def test_params_that_are_no_object_are_refused_and_the_connection_survives(rig, era):
    async with Client(rig.home, era) as client:
        client.transcript = []
        client.send(id="bad", method="tools/call", params=["portfolio"])
        assert not (await client.call("session", mode="status")).is_error
    assert b'"id":"bad","error":{"code":-32600' in client.transcript[0]
