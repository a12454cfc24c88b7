"""The real dialog can't be approved until its value has stood for a second."""

import pytest

from kite_desktop.ui.prompts.approval_queue import ApprovalQueue
from tests.support.assistant import RESTING_BUY, value_of
from tests.support.waiting import eventually


@pytest.fixture
async def queue():
    return ApprovalQueue()


async def test_approve_is_enabled_only_a_second_after_the_value_settles(make_rig, queue, clock):
    rig = await make_rig(dialog=queue)
    rig.wire.hang("POST", "/margins")  # so the value settles late, when the dialog stops waiting
    placing = (await rig.connect()).begin("orders", mode="place", **RESTING_BUY)
    dialog = await eventually(lambda: queue.dialog)
    assessment, last_seen_unsettled = dialog.approval.assessment, [clock.monotonic() - 1]

    def is_enabled():
        if not assessment.is_settled:
            last_seen_unsettled.append(clock.monotonic())
        return dialog.approve_button.isEnabled()

    await eventually(is_enabled)

    assert clock.monotonic() - last_seen_unsettled[-1] >= 1
    dialog.approve()
    assert value_of(await placing)["order_id"]
