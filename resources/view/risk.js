// Everything held on one underlying: its Greeks, and its P&L against the price.

import { h } from "./dom.js";
import { amount, count, day, price, rupees, signedAmount, signedRupees } from "./format.js";
import { figures, menu, noneOf, note, toned } from "./parts.js";
import { payoffChart } from "./payoff-chart.js";
import { table, withInstrument } from "./table.js";

export const riskView = {
  title: "Risk",
  heading: (data) => data.underlying && `${data.underlying} risk`,
  draw(data, trail) {
    const { underlying, underlyings, expiry, curve } = data;
    if (!underlying) return noneOf("positions", data, "Nothing is held", "There is no risk to draw.");
    const names = underlyings.map((name) => [name, name]);
    const choose = (name) => trail.update({ underlying: name });
    const worst = data.pnl_from === "entry" ? data.worst_loss_from_entry : data.worst_loss_at_expiry;
    const greek = (title, name) => ({
      title,
      kind: name === "delta" ? "number" : "number.wide",
      cell: (row) => signedAmount(row[name]),
    });
    const columns = withInstrument(
      trail,
      (row) => row.product,
      { title: "Qty", cell: (row) => count(row.quantity) },
      { title: "Price", kind: "number.wide", cell: (row) => price(row.price) },
      { title: "IV", kind: "number.wide", cell: (row) => amount(row.iv) },
      greek("Delta", "delta"),
      greek("Theta", "theta"),
      greek("Vega", "vega"),
    );
    return [
      figures(
        ["Underlying", menu("Underlying", names, underlying, choose), price(data.spot)],
        ["Delta", signedAmount(data.delta), `${rupees(data.exposure)} exposed`],
        ...(expiry
          ? [
              ["Theta", toned(data.theta, signedRupees), `Vega ${signedRupees(data.vega)}`],
              ["Worst loss", worst === "unlimited" ? "Unlimited" : rupees(worst), day(expiry)],
            ]
          : []),
      ),
      data.shorts_without_cover.map((short) => h("p.note.problem", lackOfCover(short))),
      data.not_priced.map(({ id, reason }) => note(`${id}: ${reason}.`)),
      payoffChart(curve, data),
      table(data.data, columns, undefined, trail),
    ];
  },
};

function lackOfCover({ quantity, before_expiry, against }) {
  return quantity
    ? `${count(quantity)} short with no cover against a ${against}.`
    : `The cover against a ${against} ends first, leaving ${count(before_expiry)} short with none.`;
}
