"""Warnings that come from the profile and the time of day."""

from kite_desktop.accounts.doubts import Doubts, Figure
from tests.support.trader import limit, market


async def test_a_figure_in_doubt_says_so_in_the_reviews_that_show_it(trader):
    doubt = "Kite gives another size for a contract, so the value of orders may be wrong."
    trader.rig.account.doubts = Doubts({doubt: (Figure.CONTRACT_SIZES,)})

    future = await trader.call("orders preview", **market(trader.future("CRUDEOIL"), 1))
    share = await trader.call("orders preview", **limit())

    assert (doubt in future["warnings"], doubt in share["warnings"]) == (True, False)


async def test_a_closed_market_is_mentioned_and_blocks_nothing(trader):
    trader.clock.advance(8 * 3600)

    preview = await trader.call("orders preview", **limit())

    assert "NSE is closed until" in preview["warnings"][0]
    assert preview["blocked_by"] is None
