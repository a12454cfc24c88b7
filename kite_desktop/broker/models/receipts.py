"""Kite's replies to writes."""

from typing import Any

from pydantic import Field

from kite_desktop.broker.models.row import Frozen


class OrderReceipt(Frozen):
    order_id: str = Field(min_length=1)


class Slice(Frozen):
    """One part of a new order. A success can hide slices that failed."""

    order_id: str | None = None
    error: dict[str, Any] | None = None
    children: "tuple[Slice, ...] | None" = None


class GttReceipt(Frozen):
    trigger_id: int


class AlertReceipt(Frozen):
    uuid: str = Field(min_length=1)
