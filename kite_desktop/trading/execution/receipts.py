"""Kite's reply to a write, as the receipt that is journalled and returned."""

from typing import Any

from kite_desktop.trading.journal.entry import Attempt


def receipt_for(attempt: Attempt, reply: Any) -> dict[str, Any]:
    """Raises as `reading_rows` expects if the reply doesn't say what was done."""
    match attempt.operation:
        case "place_order":
            return _placed(reply)
        case "modify_order" | "cancel_order":
            return {"order_id": _order_id(reply)}
        case "place_gtt" | "modify_gtt" | "delete_gtt":
            return {"trigger_id": int(reply["trigger_id"])}
        case "create_alert" | "modify_alert":
            return {"alert": {"uuid": reply["uuid"], **reply}}
        case _:
            uuids = [uuid for _, uuid in attempt.write.fields]
            return {"success": True, "deleted_uuids": uuids, "deleted_count": len(uuids)}


def _placed(reply: Any) -> dict[str, Any]:
    # Slices come as the first order with its children or, in an older form, as one flat list.
    slices = reply if isinstance(reply, list) else [reply, *(reply.get("children") or ())]
    placed: list[dict[str, Any]] = [
        {"order_id": _order_id(part)} for part in slices if part.get("order_id")
    ]
    failed = [
        {"error": dict(part.get("error") or {})} for part in slices if not part.get("order_id")
    ]
    first, *children = placed + failed
    return {"order_id": first["order_id"]} | ({"children": children} if children else {})


def _order_id(reply: Any) -> str:
    if not reply["order_id"]:
        raise ValueError("no order id")
    return str(reply["order_id"])
