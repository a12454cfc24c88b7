// Funds and margins, by segment.

import { h } from "./dom.js";
import { capitalised, percent, rupees } from "./format.js";
import { meter } from "./graphics.js";
import { facts, figures, message, panel, panels } from "./parts.js";

export const fundsView = {
  title: "Funds",
  draw({ data: segments }) {
    return segments.length
      ? segments.map(segmentSection)
      : message("No funds", "Kite lists no segment for this account.");
  },
};

function segmentSection({ segment, enabled, net, available, utilised, sources, uses }) {
  const name = capitalised(segment);
  if (enabled === false)
    return h("section.segment", h("h2", name), h("p.footnote", "Not enabled on this account."));
  const used = utilised?.debits;
  const isKnown = Number.isFinite(used) && Number.isFinite(net);
  const hasMargin = isKnown && used >= 0 && used + net > 0;
  const isIdle = net === 0 && used === 0;
  const lines = (amounts) =>
    facts(Object.entries(amounts).map(([label, value]) => [label, rupees(value)]));
  const cash = available?.live_balance;
  return h(
    "section.segment",
    h("h2", name),
    figures(
      ["Available margin", rupees(net), cash !== net && `Live balance ${rupees(cash)}`],
      [
        "Used margin",
        rupees(used),
        hasMargin && `${percent((100 * used) / (used + net))} of the total`,
      ],
    ),
    hasMargin && meter(`${name} margin used`, used, used + net),
    !isIdle && panels(panel("Sources", lines(sources)), panel("In use", lines(uses))),
  );
}
