import pytest

from kite_desktop.link.relay.fallback_replies import may_trade
from kite_desktop.server.toolbox import Toolbox


@pytest.mark.parametrize("tool", Toolbox().all, ids=lambda tool: tool.name)
def test_the_relay_knows_which_of_the_trays_modes_may_trade(tool):
    for name, mode in tool.modes.items():
        call = {"method": "tools/call", "params": {"name": tool.name, "arguments": {"mode": name}}}
        trades = mode.proposes and name != "tighten"  # a limit is safe to propose again
        assert may_trade(call) == (trades or name == "approval_status"), name
