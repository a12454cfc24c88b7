"""Notifications of how approvals end. Nothing that was approved fails in silence."""

import contextlib
from collections import deque

from kite_desktop.accounts.account import Account
from kite_desktop.base.database import StorageError
from kite_desktop.base.frontend import Frontend, Notice
from kite_desktop.base.tasks import Tasks
from kite_desktop.base.text import counted, plain
from kite_desktop.finance.rupees import grouped
from kite_desktop.trading.execution import overfills
from kite_desktop.trading.execution.aftermath import what_is_left
from kite_desktop.trading.execution.left_behind import StopsLeftBehind
from kite_desktop.trading.journal.entry import Attempt, Entry, Status
from kite_desktop.trading.journal.store import Journal

_ORDER_TITLES: dict[Status, str] = {
    "filled": "Order filled",
    "cancelled": "Order cancelled",
    "rejected": "Order rejected",
}
_TROUBLE_TITLES: dict[Status, str] = {
    "unsent": "Approved, but not sent",
    "refused": "Refused by Kite",
    "rejected": "Order rejected",
    "unknown": "Outcome unknown",
}


class Announcer:
    """A plan gets one notification when it ends. Only what happens after that gets another."""

    def __init__(self, journal: Journal, frontend: Frontend) -> None:
        self.is_quitting = False  # from then on, the next run tells the person
        self.stops_left_behind = StopsLeftBehind(journal, frontend)
        self._journal = journal
        self._frontend = frontend
        self._tasks = Tasks()
        self._being_told: set[str] = set()  # entries' ids
        # An order's placing, modifying and cancelling all follow it, and it ends only once.
        self._ended: deque[frozenset[str]] = deque(maxlen=1000)

    def tell_of_ending(self, account: Account, entry: Entry) -> None:
        """Call once it has finished, and save it afterwards."""
        if entry.decision != "approved" or self.tell_of_trouble(account, entry):
            return
        is_handed_over = any(it.state == "handed_over" for it in entry.attempts)
        if overfills.noted(entry) or (len(entry.attempts) > 1 and not is_handed_over):
            self._frontend.notify(_plan_notice(entry))
        entry.is_announced = True

    def tell_of_trouble(self, account: Account, entry: Entry) -> bool:
        """Whether it has gone wrong in a way that the person is now being told of."""
        is_at_rest = entry.is_finished or entry.is_standing_by
        if not (is_at_rest and entry.decision == "approved" and _untold(entry)):
            return False
        entry.is_announced = False  # until it has been, which keeps it open across a restart
        if not (self.is_quitting or entry.id in self._being_told):
            self._being_told.add(entry.id)
            self._tasks.start(self._tell(account, entry))
        return True

    def tell_of_order(self, account: Account, entry: Entry, attempt: Attempt, ending: str) -> None:
        """An order that it placed, modified or cancelled has ended."""
        followed = frozenset(attempt.orders)
        is_news = followed not in self._ended
        self._ended.append(followed)
        self.stops_left_behind.look_after_fill(account, entry, attempt)
        if _is_running_plan(entry) or (attempt.status == "rejected" and attempt.went_wrong):
            return  # the notice of the plan, or of the trouble, has it
        attempt.is_announced |= not (attempt.shrunk_from or attempt.failed_slices)
        plans = filter(_is_running_plan, self._journal.open_entries.values())
        if is_news and not any(
            followed & it.orders.keys() for plan in plans for it in plan.attempts
        ):
            self._frontend.notify(Notice(_ORDER_TITLES.get(attempt.status, "Order ended"), ending))

    def tell_of_finding(self, entry: Entry, attempt: Attempt) -> None:
        """An outcome that was unknown has been settled."""
        if entry.is_finished or entry.is_standing_by:
            attempt.is_announced = attempt.state != "accepted"  # it may yet be rejected
            title = "Found at Kite" if attempt.state == "accepted" else "Too late to cancel"
            self._frontend.notify(Notice(title, f"{attempt.headline}: {attempt.summary}"))

    def tell_of_part_fill(self, entry_order: Attempt) -> None:
        body = (
            f"{entry_order.headline}: {grouped(entry_order.filled_quantity)} have filled, and have "
            "no stop until the rest fills or you cancel it."
        )
        self._frontend.notify(Notice("Part filled, with no stop yet", body))

    def tell_of_raised_entry(self, news: str) -> None:
        self._frontend.notify(Notice("Entry raised past its stop", news))

    async def close(self) -> None:
        await self.stops_left_behind.close()
        await self._tasks.cancel()

    async def _tell(self, account: Account, entry: Entry) -> None:
        try:
            left = await what_is_left(account, entry)
        finally:
            self._being_told.discard(entry.id)
        if untold := _untold(entry):  # an unknown outcome may have been found meanwhile
            left = f"{left} {overfills.noted(entry)}".strip()
            self._frontend.notify(_notice(entry, untold, left))
        for attempt in untold:
            attempt.is_announced = True
        entry.is_announced = entry.is_finished
        with contextlib.suppress(StorageError):
            await self._journal.save(entry)


def _is_running_plan(entry: Entry) -> bool:
    return len(entry.attempts) > 1 and not entry.is_finished


def _untold(entry: Entry) -> list[Attempt]:
    return [it for it in entry.attempts if it.went_wrong and not it.is_announced]


def _plan_notice(entry: Entry) -> Notice:
    headline = entry.shown.headline
    resting = sum(attempt.has_live_orders for attempt in entry.attempts)
    still_open = f"{counted(resting, 'order')} still open." if resting else ""
    if more := overfills.noted(entry):
        return Notice("More than was shown", f"{headline}: {more} {still_open}".strip())
    if wrong := [it for it in entry.attempts if it.went_wrong]:  # told of while it stood by
        return Notice("Plan ended", f"{headline}: {_how_many(wrong, entry)}.")
    if resting:
        return Notice("Plan sent", f"{headline}: {still_open}")
    return Notice("Plan done", f"{headline}: every step is done.")


def _how_many(wrong: list[Attempt], entry: Entry) -> str:
    return f"{len(wrong)} of {counted(len(entry.attempts), 'step')} did not happen as approved"


def _notice(entry: Entry, wrong: list[Attempt], left: str) -> Notice:
    """What is left comes early, since a desktop cuts a long notification short."""
    is_void = all(it.came_to_nothing for it in entry.attempts)
    title = _TROUBLE_TITLES.get(entry.status, "Nothing was done" if is_void else "Only partly done")
    first = min(wrong, key=lambda attempt: attempt.state == "unsent")
    how = plain(entry.failure or first.summary, 220).rstrip(".")
    if first.state == "unknown":
        how = "it may or may not have gone through. Look in Kite before you send it again"
    if len(entry.attempts) == 1 or entry.failure:
        return Notice(title, f"{entry.shown.headline}: {how}. {left}".strip())
    count = _how_many(wrong, entry)
    return Notice(title, f"{entry.shown.headline}: {count}. {left} {first.headline}: {how}.")
