// Where the person is and how they came there: a stack of views, each with its arguments and result.

import { callViewTool } from "./host.js";

export class Trail {
  #stops = [{ args: {}, isLoading: true }];
  #onchange;

  constructor(onchange) {
    this.#onchange = onchange;
  }

  /** `{ args, data, error, isLoading }`. After a failed update it has both old data and an error. */
  get here() {
    return this.#stops.at(-1);
  }

  get args() {
    return this.here.args;
  }

  get canGoBack() {
    return this.#stops.length > 1;
  }

  /** In IST, by the server's clock. */
  get today() {
    return this.here.data.fetched_at.slice(0, 10);
  }

  offers(view) {
    return this.here.data.views.includes(view);
  }

  /** Start from the call that the assistant made. The host sends its result next, to `arrive`. */
  begin(args) {
    this.#stops = [{ args, isLoading: true }];
    this.#onchange();
  }

  arrive(result) {
    this.#settle(this.#stops[0], this.#stops[0].args, result);
  }

  open(args) {
    this.#stops.push({ args });
    this.update({});
  }

  back() {
    this.#stops.pop();
    this.#onchange();
  }

  /** Ask again with some arguments changed. An undefined one is left out. */
  async update(changes) {
    const stop = this.here;
    const merged = Object.entries({ ...(stop.asking ?? stop.args), ...changes });
    const args = Object.fromEntries(merged.filter(([, value]) => value !== undefined));
    Object.assign(stop, { asking: args, isLoading: true });
    this.#onchange();
    const result = await callViewTool(args).catch((error) => failure(error.message));
    // An answer that a later question has overtaken is dropped.
    if (stop.asking === args) this.#settle(stop, args, result);
  }

  #settle(stop, args, { isError, structuredContent, content, _meta }) {
    // The text is worded for the assistant, so it is only for a host that drops `_meta`.
    const message = content?.[0]?.text ?? "The result was empty.";
    const outcome =
      isError || !structuredContent
        ? { error: _meta?.["kite-desktop/error"] ?? { message } }
        : { args, data: structuredContent, error: null };
    Object.assign(stop, outcome, { asking: null, isLoading: false });
    if (stop === this.here) this.#onchange();
  }
}

export const failure = (text) => ({ isError: true, content: [{ type: "text", text }] });
