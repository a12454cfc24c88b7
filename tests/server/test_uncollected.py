"""A model that stopped waiting must not go on believing that its order was cancelled."""

import pytest

from tests.support.assistant import value_of
from tests.support.trader import Trader, limit
from tests.support.waiting import eventually


@pytest.fixture
def trader(rig, assistant):
    return Trader(rig, assistant)


async def news_for(trader):
    """What the next reply tells besides its own result, in both of its forms."""
    result = await trader.begin("portfolio profile")
    assert value_of(result)["user_id"] == "PRACTICE"
    news = "".join(part.text for part in result.content[1:])
    assert result.structured_content.get("earlier_outcomes", "") == news
    return news


async def left_waiting(trader, **changes):
    asked = await trader.ask("orders place", **limit(**changes))
    trader.clock.advance(45)
    assert value_of(await asked.call)["status"] == "awaiting_approval"
    return asked


async def approve_unseen(asked):
    asked.question.approve()
    await asked.approval.finished.wait()


async def test_an_outcome_that_nobody_asked_for_is_told_once_and_only_to_its_connection(trader):
    other = Trader(trader.rig, await trader.rig.connect())
    asked = await left_waiting(trader)
    assert await news_for(trader) == ""
    await approve_unseen(asked)

    assert await news_for(other) == ""
    news = await news_for(trader)
    assert f"(approval_id {asked.id}) was approved" in news
    assert asked.review.headline in news
    assert await news_for(trader) == ""


async def test_a_refusal_is_told_too_and_an_error_carries_it(trader):
    asked = await left_waiting(trader)
    asked.question.decline()
    await asked.approval.finished.wait()

    result = await trader.begin("market ltp")
    assert result.is_error
    assert f"{asked.id}) was declined" in result.content[1].text


async def test_a_collected_outcome_is_not_repeated(trader):
    await trader.do("orders place", **limit())
    assert await news_for(trader) == ""

    await approve_unseen(asked := await left_waiting(trader, quantity=7))
    assert len((await trader.status(asked.id)).content) == 1
    assert await news_for(trader) == ""


@pytest.mark.parametrize("name", ["gemini-cli-mcp-client", "opencode"])
async def test_a_client_that_cancels_in_silence_is_told_again(rig, name):
    trader = Trader(rig, await rig.connect(name=name))
    asked = await trader.ask("orders place", **limit())
    await approve_unseen(asked)

    assert len((await asked.call).content) == 1
    assert f"{asked.id}) was approved" in await news_for(trader)


async def test_so_is_any_client_that_went_on_to_another_call(trader):
    asked = await trader.ask("orders place", **limit())
    assert await news_for(trader) == ""
    await asked.approve()

    assert f"{asked.id}) was approved" in await news_for(trader)


async def test_a_cancellation_is_no_news_unless_it_stopped_nothing(trader):
    withdrawn = await trader.ask("orders place", **limit())
    withdrawn.call.cancel()
    await withdrawn.approval.finished.wait()
    assert await news_for(trader) == ""

    asked = await left_waiting(trader)
    status = trader.status(asked.id)
    await eventually(lambda: asked.approval.caller.connection.calls_in_flight)
    status.cancel()
    await eventually(lambda: not asked.approval.caller.connection.calls_in_flight)
    await approve_unseen(asked)
    assert f"{asked.id}) was approved" in await news_for(trader)


async def test_the_news_counts_towards_the_size_of_the_reply(rig):
    trader = Trader(rig, await rig.connect("--max-reply", "2200"))
    usual = await trader.call("portfolio holdings")
    await approve_unseen(await left_waiting(trader))

    result = await trader.begin("portfolio holdings")
    assert sum(len(part.text.encode()) for part in result.content) <= 2200
    assert len(value_of(result)["data"]) < len(usual["data"])
