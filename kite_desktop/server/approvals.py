"""A tool call's side of an approval: people are slow, and clients give up after a minute."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from mcp_types import CallToolRequestParams, InputRequiredResult

from kite_desktop.accounts.credentials import Login
from kite_desktop.arguments.types import Arguments
from kite_desktop.base.errors import InvalidInput, UserError
from kite_desktop.server import previews
from kite_desktop.server.call import Call
from kite_desktop.server.elicitation import INPUT_KEY, ReturnedForm, form_for
from kite_desktop.server.tool import Mode
from kite_desktop.trading.approval.approval import Approval
from kite_desktop.trading.errors import ApprovalFailed
from kite_desktop.trading.journal.entry import Entry
from kite_desktop.trading.plans.arguments import PlanRequest
from kite_desktop.trading.proposals.proposal import Proposal
from kite_desktop.trading.result import outcome

Result = dict[str, Any]
Request = tuple[Mode, Arguments]  # a tool's mode, and its parsed arguments

_ANSWER_WITHIN = 44.0  # so that the promised 45 s holds at the client
_PROGRESS_EVERY = 10.0

_ASK_FOR_STATUS = "Call orders approval_status with this approval_id. Do not propose it again."
_OFFERED = (
    "Nothing was placed. Kite Desktop is offering the user Kite's own page, which needs no static "
    "IP, and they have not answered: tell them."
)
_ASK_THE_USER = "This connection has no orders tool: ask the user how it ends. Do not repeat it."


class Approvals:
    def __init__(self) -> None:
        self._forms: dict[str, ReturnedForm] = {}  # by request state, each of which works once

    async def propose(
        self, call: Call, login: Login, proposal: Proposal, request: Request
    ) -> Result | InputRequiredResult:
        if not proposal.steps:
            return previews.nothing_to_do(proposal)
        if isinstance(arguments := request[1], PlanRequest) and arguments.preview:
            return await previews.preview(call, proposal)
        form = form_for(call.request, self._forms, request)
        approval = await call.services.trading.gate.propose(
            call.account, login, proposal, call.caller, form
        )
        call.client.uncollected.add(approval)
        deadline = call.arrived_at + _ANSWER_WITHIN
        with _withdrawn_if_cancelled(call, approval):
            if form and await _wait(call, deadline, form.asked, approval.reported) is form.asked:
                if isinstance(form, ReturnedForm):
                    return form.as_result()
                await _wait(call, float("inf"), form.answered)
                deadline = call.account.clock.monotonic() + _ANSWER_WITHIN
            return await _result(call, approval, deadline)

    async def resume(
        self,
        call: Call,
        params: CallToolRequestParams,
        parse: Callable[[], Request],
    ) -> Result:
        """The second call of a returned form. What is sent is the first call's proposal."""
        state = params.request_state or ""
        form = self._forms.get(state)
        if not form or form.approval.account is not call.account:
            raise await _spent(call, state.partition(".")[0])
        del self._forms[state]
        approval = form.approval
        with _withdrawn_if_cancelled(call, approval):
            try:
                await _check_same(call, form, parse)
            except ApprovalFailed as error:
                approval.halt_if_invalid()  # a logout or the deadline is the better explanation
                approval.halt(error)
            else:
                form.answer((params.input_responses or {}).get(INPUT_KEY))
            return await _result(call, approval, call.arrived_at + _ANSWER_WITHIN)


async def approval_status(call: Call, approval_id: str) -> Result:
    approval = call.services.trading.gate.active.get(approval_id)
    if approval and approval.account is call.account:
        return await _result(call, approval, call.arrived_at + _ANSWER_WITHIN)
    if entry := await _recorded(call, approval_id):
        if entry.is_open and await call.account.current_login():
            await call.services.trading.follower.refresh(call.account)
        call.client.uncollected.discard(approval_id)
        return outcome(entry)
    raise InvalidInput(f"Profile '{call.account.name}' has no approval with the id {approval_id}.")


async def _check_same(call: Call, form: ReturnedForm, parse: Callable[[], Request]) -> None:
    try:
        mode, arguments = parse()
        if (mode, arguments) == form.asked_for:  # a plan worked out again would have new prices
            return
        again = await mode.handler(call, arguments) if mode.proposes else None
    except UserError as error:
        reason = f"The request could not be matched to the one that the form showed: {error.reason}"
        raise ApprovalFailed("parameters_changed", reason, error.advice) from None
    if not isinstance(again, Proposal) or again.identity != form.approval.proposal.identity:
        raise ApprovalFailed("parameters_changed", "This is not the request that the form showed.")


async def _result(call: Call, approval: Approval, deadline: float) -> Result:
    if await _wait(call, deadline, approval.reported):
        call.outcomes_given.add(approval.id)
        if not call.may_be_abandoned:
            call.client.uncollected.discard(approval.id)
        return outcome(approval.entry)
    next_step = _ASK_THE_USER if "orders" in call.client.excluded else _ASK_FOR_STATUS
    if refusal := approval.refusal_with_offer:
        return {
            "status": "in_progress",
            "submitted": False,
            "approval_id": approval.id,
            "note": f"Approved, but Kite refused it: {refusal} {_OFFERED} {next_step}",
        }
    if approval.approved_sequence:
        return {
            "status": "in_progress",
            "approval_id": approval.id,
            "note": f"Approved. {next_step}",
        }
    return {
        "status": "awaiting_approval",
        "submitted": False,
        "approval_id": approval.id,
        "expires_at": approval.expires_at.isoformat(timespec="seconds"),
        "note": f"The user has not answered yet. {next_step}",
    }


async def _wait(call: Call, deadline: float, *events: asyncio.Event) -> asyncio.Event | None:
    """The first of the events that is set, or None once the deadline has passed."""
    clock = call.account.clock
    waits = [asyncio.ensure_future(event.wait()) for event in events]
    try:
        while True:
            with contextlib.suppress(TimeoutError):
                async with clock.timeout(min(deadline - clock.monotonic(), _PROGRESS_EVERY)):
                    await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            if any(event.is_set() for event in events) or clock.monotonic() >= deadline:
                break
            waited = clock.monotonic() - call.arrived_at  # progress must only ever increase
            await call.request.session.report_progress(waited, None, "Waiting for the outcome")
    finally:
        for wait in waits:
            wait.cancel()
    return next((event for event in events if event.is_set()), None)


@contextlib.contextmanager
def _withdrawn_if_cancelled(call: Call, approval: Approval) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if approval.is_pending:  # it ends as the client means it to, which is no news
            call.client.uncollected.discard(approval.id)
        approval.withdraw("The client cancelled the call or disconnected.")
        raise


async def _recorded(call: Call, approval_id: str) -> Entry | None:
    trading = call.services.trading
    if not (entry := trading.journal.open_entries.get(approval_id)) or not entry.is_finished:
        await trading.follower.recover()
        entry = await trading.journal.get(approval_id)
    return entry if entry and entry.profile == call.account.name else None


async def _spent(call: Call, approval_id: str) -> ApprovalFailed:
    entry = await _recorded(call, approval_id) if approval_id.isalnum() else None
    if not entry:
        return ApprovalFailed("invalid_state", "That approval state is missing or unknown.")
    if entry.decision == "expired":
        return ApprovalFailed("timeout", "That approval expired after two minutes.")
    became = entry.summary if entry.was_sent or not entry.is_finished else "nothing was sent"
    return ApprovalFailed(
        "invalid_state",
        f"That approval state no longer works. Its approval, {entry.id}, is {entry.decision}: "
        f"{became.rstrip('.')}. orders approval_status has its outcome.",
    )
