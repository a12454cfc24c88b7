"""The same machine with a daily loss limit, which the account passes at an unknown moment."""

from kite_desktop.accounts.policy import Policy
from tests.safety.outside import oracle, requests
from tests.safety.outside.machine import Machine

LIMIT = 10**8  # far past what the scene's own events can lose


class LossMachine(Machine):
    def __init__(self, home, seed, tally):
        super().__init__(home, seed, tally)
        self._rig._policy = Policy(max_daily_loss=LIMIT)
        self._lost_at = None

    async def lose_amid_proposals(self):
        """With dialogs open and a spread on its way, between any two of its requests."""
        waiting = [await self.propose(kind) for kind in (requests.enter, requests.exit_at_market)]
        kind = self._dice.choice([requests.sell_a_spread, requests.enter_with_a_stop])
        under_way = await self.propose(kind)
        self._at_kite(lambda: self._scene.happen(type(self._scene).dry_up))
        ambush = self._lose, self._dice.choice([None, None, self._dice.randrange(4)])
        self._at_kite(lambda: self._link.ambushes.append(ambush))
        await self.approve(under_way)
        self._at_kite(lambda: self._lose(self._scene))  # if no request came to set it off
        await self._pace.wait(2.5)
        self._at_kite(self._fill_what_rests)
        await self._pace.wait(2.5)
        for case in filter(None, waiting):
            await self.approve(case)

    def _lose(self, scene):
        """The day's purchases turn out to have cost far more. Nothing held changes."""
        if self._lost_at is None:
            self._lost_at = self._clock.monotonic()
            scene.kite.account.position("NSE:SBIN", "MIS").bought_for += 2 * LIMIT
            self.log.append(f"{self._lost_at:7.2f} the limit is passed")

    def _fill_what_rests(self):
        for order in self._scene.book.waiting:
            if order.kind == "limit" and order.slot in self._scene.focus:
                self._scene.happen(lambda scene, id=order.id: scene.kite.fill_order(id))

    def _check_writes(self):
        new = self._link.writes[self._writes_checked :]
        super()._check_writes()
        for write in new:
            if write.order and self._could_have_known(write):
                oracle.on_some_reading(write, self._link, True, _adds_exposure(write.order))
                self.tally["orders after the limit, each an exit or protection"] += 1

    def _could_have_known(self, write):
        """Whether every reading that its last check may have used was taken after the loss."""
        troubles = self._link.troubles_since(write.time - oracle.SLOWEST_READING)
        is_slow = any(it.fault == "slow" for it in troubles)
        age = oracle.SLOWEST_READING if is_slow else oracle.READING_SERVES
        earliest = max(write.owner.approved_at, write.time - age)
        return self._lost_at is not None and self._lost_at < earliest

    def _check_refusal(self, case, text, troubles):
        super()._check_refusal(case, text, troubles)
        self.tally["refusals for the loss limit"] += "loss limit" in text


def _adds_exposure(order):
    def fault_on(book, *, counting_gtts):
        opens = book.opens(order, counting_gtts=counting_gtts) and not book.is_cover(order)
        move = book.endangers(order)
        uncovers = move and book.after(order).shorts(move).naked > book.shorts(move).naked
        return f"adds exposure after the limit: {order}. {book}" if opens or uncovers else None

    return fault_on
