"""The `alerts` tool."""

from typing import Annotated, Literal

from pydantic import Field

from kite_desktop.arguments.types import LOWER, Arguments, Identifier
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.models.row import Row
from kite_desktop.server import main_fields
from kite_desktop.server.call import Call
from kite_desktop.server.fitting import Shortenable
from kite_desktop.server.tool import Tool
from kite_desktop.trading.proposals.alerts.requests import (
    AlertType,
    CreateAlertRequest,
    DeleteAlertsRequest,
    ModifyAlertRequest,
    find_alerts,
    propose_alert,
    propose_alert_change,
    propose_alert_deletion,
)
from kite_desktop.trading.proposals.proposal import Proposal

_MOST_HISTORIES = 100  # each is a request of its own

tool = Tool(
    "alerts",
    "Alerts",
    "Price alerts. The user approves each write to one that places orders (ato).",
    changes_things=True,
)


class Get(Arguments):
    uuids: Annotated[list[Identifier], Field(max_length=100)] = Field([])
    status: Annotated[Literal["enabled", "disabled", "deleted"], LOWER] | None = None
    type: AlertType | None = Field(None, description="A filter for get")
    history: bool = Field(False, description="With get, also when each fired")


@tool.mode("get")
async def get(call: Call, arguments: Get) -> Row | Shortenable:
    """The alerts in `uuids`, or all of them."""
    uuids = list(dict.fromkeys(arguments.uuids))
    alerts = await find_alerts(call.account, uuids) if uuids else await call.kite.alerts()
    if len(uuids) == 1:
        alert = {"alert": alerts[0]}
        if not arguments.history:
            return alert
        firings = main_fields.FIRINGS.of(await call.kite.alert_history(uuids[0]))
        return firings.changed(lambda history: alert | {"history": history})
    alerts = [
        alert
        for alert in alerts
        if arguments.status in (None, alert.get("status"))
        and arguments.type in (None, alert.get("type"))
    ]
    if not arguments.history:
        return main_fields.ALERTS.of(alerts, {"alerts": alerts})
    if len(alerts) > _MOST_HISTORIES:
        raise InvalidInput(f"history is for at most {_MOST_HISTORIES} alerts; name them in uuids.")
    histories = {each["uuid"]: await call.kite.alert_history(each["uuid"]) for each in alerts}
    return main_fields.ALERTS_FIRED.of(
        [alert | {"last_fired": _last_fired(histories[alert["uuid"]])} for alert in alerts],
        {"alerts": alerts, "histories": histories},
    )


def _last_fired(history: list[Row]) -> str | None:
    return max((str(it["created_at"]) for it in history if it.get("created_at")), default=None)


@tool.mode("create")
async def create(call: Call, arguments: CreateAlertRequest) -> Proposal:
    """With rhs_constant, or the other three rhs_ arguments to compare two instruments."""
    return await propose_alert(call.account, arguments)


@tool.mode("modify")
async def modify(call: Call, arguments: ModifyAlertRequest) -> Proposal:
    """Change one. What is omitted stays; a basket replaces all of its orders."""
    return await propose_alert_change(call.account, arguments)


@tool.mode("delete")
async def delete(call: Call, arguments: DeleteAlertsRequest) -> Proposal:
    """Delete one or more."""
    return await propose_alert_deletion(call.account, arguments)
