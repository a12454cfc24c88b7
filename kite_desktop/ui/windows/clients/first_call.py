"""A question to try, and then the proof that an assistant really called."""

from kite_desktop.core import Core
from kite_desktop.server.callers import LatestCall
from kite_desktop.ui.widgets import column, label
from kite_desktop.ui.windows.accounts.trial_order import TRIAL_CLIENT
from kite_desktop.ui.windows.controls import Copyable, restyle, scroll_to, section
from kite_desktop.ui.windows.page import View

_MOST_SHOWN = 4
_WAITING = "No assistant has called yet. This line changes when one does."


class FirstCall(View):
    def __init__(self, core: Core, profile: str) -> None:
        super().__init__(core)
        self._profile = profile
        self._question = Copyable("A question to ask")
        self._calls = label(_WAITING, tone="muted")
        title = label("Once it is connected and reopened, ask it", "strong")
        self.setLayout(column(section(title, self._question, self._calls)))
        self.refresh_on(core.mcp_server.callers.changed)

    def choose_profile(self, profile: str) -> None:
        self._profile = profile
        self.refresh()

    def refresh(self) -> None:
        account = self.core.profiles.accounts.get(self._profile)
        has_only_statements = account and account.has_no_app
        self._question.set_value(
            "What did I make in Kite last year?"
            if has_only_statements
            else "What do I hold in Kite?"
        )
        latest = self.core.mcp_server.callers.of(self._profile)
        calls = [call for call in latest if call.client != TRIAL_CLIENT][:_MOST_SHOWN]
        if calls and self._calls.text() == _WAITING:
            scroll_to(self._calls)
        self._calls.setText("\n".join(map(_in_words, calls)) or _WAITING)
        restyle(self._calls, tone="good" if calls else "muted")


def _in_words(call: LatestCall) -> str:
    return f"✓ “{call.client}” called the {call.tool} tool on {call.at:%a at %H:%M} IST."
