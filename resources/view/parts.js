// Small pieces that several views share.

import { h, icon } from "./dom.js";
import { capitalised, counted } from "./format.js";

const TYPING_PAUSE_MS = 250;
const MOST_NAMED = 5;

/** A gain or a loss. The sign says which, as well as the colour. */
export function toned(value, format) {
  return h(value > 0 ? "span.up" : value < 0 ? "span.down" : "span", format(value));
}

/** Headline figures, each `[label, value, detail]`. */
export function figures(...items) {
  return h(
    "dl.figures",
    items.map(([label, value, detail]) =>
      h("div", h("dt", label), h("dd", value), detail && h("dd.detail", detail)),
    ),
  );
}

/** Labelled values, one to a line. */
export function facts(items) {
  return h(
    "dl.facts",
    items.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );
}

export const panel = (title, ...children) => h("section.panel", h("h2", title), children);
export const panels = (...children) => h("div.panels", children);
export const note = (text) => text && h("p.note", text);
export const sideLabel = (side) => h(side === "BUY" ? "span.buy" : "span.sell", capitalised(side));

/** `tone` is live, good, bad or plain. */
export const badge = (status, tone = "plain") => h(`span.badge.${tone}`, capitalised(status));

/** Why an order or a GTT ended as it did. */
export const reason = ({ status_message: text }) => Boolean(text) && h("small.reason", text);

export function message(title, detail, action) {
  return h("div.message", h("h2", title), detail && h("p", detail), action);
}

/** In place of an empty list. Only a list that was wholly read shows that there are none. */
export function noneOf(list, { missing }, title, detail) {
  return missing[list] ? message("Nothing to show") : message(title, detail);
}

export const FREE_PLAN = "Kite’s free Personal plan has no quotes or candles.";

/** A title and the detail, for an error's `{ code, message }`. */
export function explain({ code, message: detail }) {
  if (code === "login_required") {
    return {
      title: "Log in to Kite",
      detail: "Log in from the Kite Desktop tray icon, then try again.",
    };
  }
  if (detail.includes("paid Connect plan")) {
    return { title: "This needs Kite’s paid plan", detail: FREE_PLAN };
  }
  return { title: "Couldn’t load this", detail };
}

/** The first few of a list, and how many more there are. */
export function someOf(names) {
  const rest = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (rest > 0 ? ` and ${counted(rest, "other")}` : "");
}

// A control's `data-key` lets the focus find it again once the page has been redrawn.

export function button(label, onclick, attributes) {
  return h("button.control", { "data-key": label, onclick, ...attributes }, label);
}

/** Unavailable rather than disabled, which would drop the focus. */
export function iconButton(name, label, onclick, isAvailable = true) {
  const attributes = { "aria-label": label, title: label, "data-key": label };
  const state = isAvailable ? { onclick } : { "aria-disabled": "true" };
  return h("button.control.square", { ...attributes, ...state }, icon(name));
}

/** `options` is a list of `[value, label]`, here and in `menu`. */
export function choices(label, options, chosen, choose) {
  return h(
    "div.choices",
    { role: "group", "aria-label": label },
    options.map(([value, text]) =>
      button(text, () => choose(value), { "aria-pressed": String(value === chosen) }),
    ),
  );
}

export function menu(label, options, chosen, choose) {
  return h(
    "select.control",
    { "aria-label": label, "data-key": label, onchange: ({ target }) => choose(target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

export function searchBox(label, value, search) {
  let timer;
  const settle = (text) => text !== (value ?? "") && search(text);
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && settle(target.value.trim()), TYPING_PAUSE_MS);
  };
  const naming = { "aria-label": label, placeholder: label, "data-key": label };
  return h("input.control", {
    type: "search",
    maxlength: 100,
    spellcheck: "false",
    value,
    oninput,
    ...naming,
  });
}
