// The frame around every view: its heading, its states, and keeping the person's place.

import { chainView } from "./chain.js";
import { h } from "./dom.js";
import { capitalised, dayAndTime, dotted, second, shortDay } from "./format.js";
import { fundsView } from "./funds.js";
import { gttView } from "./gtt.js";
import { historicalView } from "./historical.js";
import { connect } from "./host.js";
import { ordersView } from "./orders.js";
import { button, explain, iconButton, message, note } from "./parts.js";
import { pnlView } from "./pnl.js";
import { holdingsView, positionsView } from "./portfolio.js";
import { quoteView } from "./quote.js";
import { riskView } from "./risk.js";
import { searchView } from "./search.js";
import { Trail, failure } from "./trail.js";

// Each is `{ title, draw(data, trail) }`, and may have `heading(data)` for a more exact title.
const VIEWS = {
  holdings: holdingsView,
  positions: positionsView,
  funds: fundsView,
  pnl: pnlView,
  orders: ordersView,
  gtt: gttView,
  option_chain: chainView,
  risk: riskView,
  quote: quoteView,
  historical: historicalView,
  search: searchView,
};

const main = document.querySelector("main");
const trail = new Trail(render);
const places = new WeakMap();
let shown = {};

function render() {
  const stop = trail.here;
  const { data, error, isLoading } = stop;
  main.setAttribute("aria-busy", isLoading);
  const isSameStop = stop === shown.stop;
  if (isSameStop && isLoading && data) return;

  const hadFocus = document.hasFocus();
  const typed = isSameStop && document.activeElement.closest("input");
  if (shown.stop) places.set(shown.stop, currentPlace());
  const view = VIEWS[data?.view ?? stop.args.view];
  const title = (data && view.heading?.(data)) || view?.title || "Kite";
  main.replaceChildren(header(title, data), h("div.content", content(view, stop)));
  restorePlace(places.get(stop), stop.args, hadFocus);
  if (typed) continueTyping(typed);
  shown = { stop, args: stop.args };
  document.querySelector("#announcer").textContent = isLoading
    ? "Loading"
    : error
      ? ""
      : `${title} loaded`;
}

function header(title, data) {
  const fetched = data && `Fetched ${shortDay(data.fetched_at)}, ${second(data.fetched_at)} IST`;
  return h(
    "header",
    trail.canGoBack && iconButton("back", "Back", () => trail.back()),
    h(
      "div",
      h("h1", title),
      h("p", dotted(data?.practice && "Practice account, made-up prices", fetched)),
    ),
    iconButton("refresh", "Refresh", () => trail.update({}), Boolean(trail.args.view)),
  );
}

function content(view, { data, error, isLoading }) {
  if (!data && isLoading)
    return h(
      "div.skeleton",
      { role: "img", "aria-label": "Loading" },
      h("i"),
      h("i"),
      h("i"),
      h("i"),
    );
  const { title, detail } = error ? explain(error) : {};
  if (!data)
    return h(
      "div",
      { role: "alert" },
      message(
        title,
        detail,
        button("Try again", () => trail.update({})),
      ),
    );
  const stale =
    error &&
    h(
      "p.note.problem",
      { role: "alert" },
      h("b", `${title}. `),
      detail,
      ` Still showing what was fetched on ${dayAndTime(data.fetched_at)}.`,
    );
  const gaps = Object.entries(data.missing ?? {}).map(([list, gap]) =>
    note(`${VIEWS[list]?.title ?? capitalised(list)}: ${gap}`),
  );
  const doubts =
    data.in_doubt && h("p.note.problem", h("b", "In doubt. "), data.in_doubt.join(" "));
  return [stale, doubts, gaps, view.draw(data, trail)];
}

// Keys can repeat: an instrument may have several orders.
const keyed = (key) => [...main.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)];

function currentPlace() {
  const scrollTop = main.querySelector(".scroller")?.scrollTop;
  const focused = document.activeElement;
  const { key } = focused.dataset;
  return { args: shown.args, key, nth: keyed(key).indexOf(focused), scrollTop };
}

function restorePlace(place, args, hadFocus) {
  const rows = main.querySelector(".scroller");
  const centre = rows?.querySelector("[data-centre]");
  if (
    rows &&
    place?.scrollTop !== undefined &&
    JSON.stringify(place.args) === JSON.stringify(args)
  ) {
    rows.scrollTop = place.scrollTop;
  } else if (centre) {
    rows.scrollTop = centre.offsetTop - (rows.clientHeight - centre.offsetHeight) / 2;
  }
  // Never take the keyboard from the conversation.
  if (hadFocus) (keyed(place?.key)[place?.nth] ?? main).focus({ preventScroll: true });
}

/** Keys pressed while the answer was on its way are kept, and asked about in turn. */
function continueTyping(oldBox) {
  const [box] = keyed(oldBox.dataset.key);
  if (!box) return;
  box.value = oldBox.value;
  box.setSelectionRange(oldBox.selectionStart, oldBox.selectionEnd);
  if (!trail.here.error) box.dispatchEvent(new Event("input"));
}

addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && trail.canGoBack && !target.closest("input")) trail.back();
});

render();
connect({
  "ui/notifications/tool-input": (input) => trail.begin(input.arguments ?? {}),
  "ui/notifications/tool-result": (result) => trail.arrive(result),
  "ui/notifications/tool-cancelled": () => trail.arrive(failure("The request was cancelled.")),
  "ui/notifications/host-context-changed": ({ theme }) => {
    if (!theme) return;
    document.documentElement.dataset.theme = theme;
    dispatchEvent(new Event("themechange"));
  },
});
