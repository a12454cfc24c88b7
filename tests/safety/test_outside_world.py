"""Whatever happens at Kite meanwhile, what was shown is what happens.

No write adds exposure or removes cover beyond what its dialog showed, an exit or a cancellation
can always be proposed, and every approved step that did not happen is announced.
"""

import pytest

from tests.safety.outside.loss import LossMachine
from tests.safety.outside.machine import Machine
from tests.safety.scale import scaled


# In 49, a sale of calls waits for the cut to a future's stop, and must not add to that cut.
@pytest.mark.parametrize("seed", sorted({*range(scaled(3, 100)), 49}))
async def test_what_was_shown_is_what_happens(home, figures, seed):
    async with Machine(home, seed, figures) as machine:
        await machine.run(steps=100)


async def test_what_was_shown_is_what_happens_past_a_crowd(home, figures):
    async with Machine(home, 0, figures) as machine:
        await machine.get_out_past_a_crowd()


@pytest.mark.parametrize("seed", range(scaled(2, 12)))
async def test_past_the_loss_limit_only_exits_and_protection_go(home, figures, seed):
    async with LossMachine(home, seed, figures) as machine:
        await machine.run(steps=5)
        await machine.restock()
        await machine.lose_amid_proposals()
        await machine.run(steps=50)
