"""What a profile's caps have counted and refused."""

from tests.support.trader import code_of


def used(trader):
    return trader.rig.account.policy_store.used_today


async def assert_over_cap(trader, what, **arguments):
    assert code_of(await trader.refusal(what, **arguments)) == "limit_exceeded"
