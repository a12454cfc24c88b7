// The day's orders and how far each has filled.

import { h } from "./dom.js";
import { count, price, second, shortDay } from "./format.js";
import { meter } from "./graphics.js";
import { badge, figures, noneOf, reason, sideLabel } from "./parts.js";
import { listing, withInstrument } from "./table.js";

const ORDER_TONES = { open: "live", complete: "good", cancelled: "plain", rejected: "bad" };

export const ordersView = {
  title: "Orders",
  draw(data, trail) {
    const { open, complete, cancelled, rejected } = data.totals;
    const empty = noneOf(
      "orders",
      data,
      "No orders today",
      "Kite’s order book starts afresh each trading day.",
    );
    if (!(open + complete + cancelled + rejected)) return empty;
    const columns = withInstrument(
      trail,
      (row) => row.remarks,
      {
        title: "Time",
        sort: "time",
        kind: "number.wide",
        cell: (row) => orderTime(row, data.fetched_at),
      },
      { title: "Price", sort: "price", kind: "number.wide", cell: orderPrice },
      { title: "Filled", sort: "filled_percent", kind: "text.fill", cell: fillProgress },
      { title: "Status", sort: "status", kind: "text.status", cell: orderStatus, below: reason },
    );
    return [
      figures(
        ["Open", count(open)],
        ["Complete", count(complete)],
        ["Cancelled", count(cancelled)],
        ["Rejected", count(rejected)],
      ),
      listing(data, trail, { columns, empty, filterLabel: "Filter by symbol, side or status" }),
    ];
  },
};

const orderTone = (row) => ORDER_TONES[row.state];

function orderTime({ time }, now) {
  return [second(time), shortDay(time) !== shortDay(now) && h("small", shortDay(time))];
}

function orderPrice(row) {
  const isAtMarket = row.price === null && ["MARKET", "SL-M"].includes(row.order_type);
  return [
    isAtMarket ? "Market" : price(row.price),
    row.trigger_price && h("small", `trigger ${price(row.trigger_price)}`),
  ];
}

function fillProgress(row) {
  return [
    sideLabel(row.side),
    ` ${count(row.filled)} / ${count(row.quantity)}`,
    row.filled_percent !== null && meter("Filled", row.filled, row.quantity, orderTone(row)),
    row.average_price && h("small", `avg. ${price(row.average_price)}`),
  ];
}

const orderStatus = (row) => [badge(row.status, orderTone(row)), h("div.wide", reason(row))];
