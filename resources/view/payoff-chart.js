// P&L against the underlying's price: one line for today, and one for the expiry.

import { h, svg } from "./dom.js";
import { brief, count, price, shortDay, signedRupees } from "./format.js";
import { share } from "./graphics.js";
import { toned } from "./parts.js";

const PAYOFF_TICKS = 5;

export function payoffChart(curve, { spot, expiry, pnl_from }) {
  const series = [
    ["today", "Today"],
    ["expiry", expiry && `On ${shortDay(expiry)}`],
  ].filter(([key]) => curve.length && curve.every((point) => point[key] !== null));
  if (!series.length) return null;

  const pnls = series.flatMap(([key]) => curve.map((point) => point[key]));
  const [first, last] = [curve[0].spot, curve.at(-1).spot];
  const margin = (Math.max(0, ...pnls) - Math.min(0, ...pnls)) / 12 || 1;
  const [bottom, top] = [Math.min(0, ...pnls) - margin, Math.max(0, ...pnls) + margin];
  const across = (level) => share(level - first, last - first);
  const down = (pnl) => share(top - pnl, top - bottom);
  const path = (value) =>
    curve.map((it) => `${parseFloat(across(it.spot))},${parseFloat(down(value(it)))}`).join(" ");

  const [shaded] = series.at(-1);
  const area = (tone, clip) =>
    svg("polygon", {
      class: tone,
      points: `0,${parseFloat(down(0))} ${path((it) => clip(it[shaded], 0))} 100,${parseFloat(down(0))}`,
    });
  const readout = h("div.readout", { "aria-live": "polite" });
  const cursor = h("i.cursor");
  const nearest = (level) => {
    const gaps = curve.map((point) => Math.abs(point.spot - level));
    return gaps.indexOf(Math.min(...gaps));
  };
  const home = nearest(spot ?? (first + last) / 2);
  let place;
  const show = (wanted) => {
    const point = curve[(place = Math.min(Math.max(wanted, 0), curve.length - 1))];
    cursor.style.left = across(point.spot);
    readout.replaceChildren(
      h("b", `P&L from ${pnl_from} at ${price(Math.round(point.spot * 100) / 100)}`),
      ...series.map(([key, label]) =>
        h("span", h(`i.key.${key}`), `${label} `, toned(point[key], signedRupees)),
      ),
    );
  };
  const onpointermove = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    show(nearest(first + ((last - first) * (clientX - left)) / width));
  };
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    show(place + step * (event.shiftKey ? 10 : 1));
  };
  show(home);

  const naming = { role: "img", "aria-label": "P&L against the price", "data-key": "payoff" };
  const plot = h(
    "div.plot",
    { ...naming, tabindex: 0, onpointermove, onpointerleave: () => show(home), onkeydown },
    roundLevels(bottom, top).map((pnl) =>
      h(pnl ? "div.rule" : "div.rule.zero", { style: { top: down(pnl) } }, h("span", axisRupees(pnl))),
    ),
    roundLevels(first, last).map((level) =>
      h("span.level", { style: { left: across(level) } }, count(level)),
    ),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      area("up", Math.max),
      area("down", Math.min),
      series.map(([key]) => svg("polyline", { class: key, points: path((it) => it[key]) })),
    ),
    spot && h("i.spot", { style: { left: across(spot) } }, h("span", "Now")),
    cursor,
  );
  return h("figure.payoff", h("figcaption", readout), plot);
}

const axisRupees = (pnl) => `${pnl < 0 ? "−" : ""}${brief(Math.abs(pnl))}`;

/** Multiples of 1, 2 or 5 times a power of ten. */
function roundLevels(low, high) {
  const rough = (high - low) / PAYOFF_TICKS;
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
  const start = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - start + 1 }, (_, n) => (start + n) * step);
}
