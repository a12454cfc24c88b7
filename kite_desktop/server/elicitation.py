"""Asking for approval in the client's own form, for people who have chosen `approval: "client"`."""

import asyncio
import secrets
from abc import ABC, abstractmethod
from typing import Any, Literal

from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp_types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from kite_desktop.server.call import RequestContext
from kite_desktop.trading.approval.approval import Approval, Consent
from kite_desktop.trading.errors import ApprovalFailed, declined

INPUT_KEY = "trade_approval"

# It defaults to no, since some clients accept a form as it stands.
_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"confirm": {"type": "boolean", "title": "Approve and send", "default": False}},
    "required": ["confirm"],
}


class Form(ABC):
    channel: Literal["client"] = "client"

    def __init__(self) -> None:
        self.asked = asyncio.Event()
        self.answered = asyncio.Event()

    async def ask(self, approval: Approval) -> Consent:
        self.asked.set()
        try:
            response = await self._response(approval)
        finally:
            self.answered.set()
        if not isinstance(response, ElicitResult):
            raise ApprovalFailed("elicitation_failed", "The client gave no answer to the form.")
        if response.action != "accept":
            raise declined()
        if (response.content or {}).get("confirm") is not True:
            raise ApprovalFailed("not_confirmed", "The form came back without confirm: true.")
        return Consent()

    @abstractmethod
    async def _response(self, approval: Approval) -> object:
        """Whatever the client answered, unchecked."""


class NestedForm(Form):
    """Before 2026-07-28: a request to the client while the call stays open."""

    def __init__(self, request: RequestContext) -> None:
        super().__init__()
        self._request = request

    async def _response(self, approval: Approval) -> object:
        session, request_id = self._request.session, self._request.request_id
        try:
            return await session.elicit_form(_message(approval), _SCHEMA, request_id)
        except ConnectionClosedError:
            raise ApprovalFailed("cancelled", "The client disconnected.") from None
        except (MCPError, ValidationError):
            return None


class ReturnedForm(Form):
    """From 2026-07-28: the call returns the form, and the client calls again with the answer."""

    def __init__(self, waiting: "dict[str, ReturnedForm]", asked_for: object) -> None:
        super().__init__()
        self.approval: Approval
        self.asked_for = asked_for  # which the second call must ask for again
        self._waiting = waiting
        self._state = ""
        self._answer: asyncio.Future[object] = asyncio.Future()

    def as_result(self) -> InputRequiredResult:
        form = ElicitRequestFormParams(message=_message(self.approval), requested_schema=_SCHEMA)
        return InputRequiredResult(
            input_requests={INPUT_KEY: ElicitRequest(params=form)}, request_state=self._state
        )

    def answer(self, response: object) -> None:
        if not self._answer.done():
            self._answer.set_result(response)

    async def _response(self, approval: Approval) -> object:
        self.approval, self._state = approval, f"{approval.id}.{secrets.token_urlsafe(32)}"
        self._waiting[self._state] = self
        try:
            return await self._answer
        finally:
            self._waiting.pop(self._state, None)


def form_for(
    request: RequestContext, waiting: dict[str, ReturnedForm], asked_for: object
) -> Form | None:
    """None if the client has no forms. A bare `elicitation: {}` means that it has."""
    capabilities = request.session.client_capabilities
    can = capabilities.elicitation if capabilities else None
    if can is None or (can.form is None and can.url is not None):
        return None
    is_modern = request.protocol_version in MODERN_PROTOCOL_VERSIONS
    return ReturnedForm(waiting, asked_for) if is_modern else NestedForm(request)


def _message(approval: Approval) -> str:
    account = approval.account
    whose = "the practice account" if account.is_practice else f"profile '{account.name}'"
    heading = f"Approve for Kite user {approval.login.user_id}, on {whose}?"
    return f"{heading}\n\n{approval.review().as_text()}"
