// The components that pages share. A tone is neutral, accent, good, warn or bad.

import { isAbort } from "./api.js";
import { fill, h } from "./dom.js";
import { ago, dateTime, sentence } from "./format.js";
import { icon } from "./icons.js";

export const card = ({ title, aside, flush }, ...body) =>
  h("section.card", { "aria-label": typeof title === "string" ? title : null },
    title && h("div.card-head", h("h2", title), aside && h("div.row.small", aside)),
    h("div.card-body", { class: flush && "flush" }, body));

export const stat = (label, value, note) =>
  h("div.card.stat", h("div.muted.small", label), h("div.stat-value", value), note && h("div.muted.small", note));

export const badge = (text, tone = "neutral", { dot } = {}) => h(`span.badge.tone-${tone}`, { class: dot && "dot" }, text);

export const notice = (text, tone = "warn") => h(`p.notice.tone-${tone}`, { role: tone === "bad" ? "alert" : "status" }, text);

export const meter = (share, tone = "accent") =>
  h(`span.meter.tone-${tone}`, { "aria-hidden": true }, h("span", { style: { width: `${Math.max(0, Math.min(1, share)) * 100}%` } }));

export const when = (time) => h("time", { datetime: time, title: dateTime(time) }, ago(time));

/** `kind` is primary, danger or quiet. With `iconOnly` the label is for screen readers and the tooltip. */
export const button = (label, { kind, icon: name, iconOnly, ...attributes } = {}) =>
  h(iconOnly ? "button.button.square" : "button.button",
    { type: "button", class: kind, ...(iconOnly && { "aria-label": label, title: label }), ...attributes },
    name && icon(name), !iconOnly && label);

export function field(label, control) {
  control.setAttribute("aria-label", label);
  return h("label.field", h("span", label), control);
}

/** `pairs` is a list of `[value, label]`. */
export const options = (pairs) => pairs.map(([value, label]) => h("option", { value }, label));

export const select = (pairs, attributes = {}) => h("select", attributes, options(pairs));

/** A list of `[name, value]`. A pair without a value is left out. */
export const facts = (pairs) =>
  h("dl.facts", pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", value)]));

/** A column is `{title, cell: (row) => content, class?}`; the classes `number` and `wide-only` are styled. */
export const table = (label, columns, rows) =>
  h("div.scroll", h("table", { "aria-label": label },
    h("thead", h("tr", columns.map((column) => h("th", { scope: "col", class: column.class }, column.title)))),
    h("tbody", rows.map((row) => h("tr", columns.map((column) => h("td", { class: column.class }, column.cell(row))))))));

export const empty = (title, hint, { icon: name = "empty", tone = "neutral", command, action } = {}) =>
  h(`div.state.tone-${tone}`, icon(name), h("h2", title), hint && h("p.muted", hint), command && h("code.code", command), action);

export const loading = () => h("div.loading", { role: "status" }, h("span.unseen", "Loading"), h("i"), h("i"), h("i"));

export function failure(error, retry) {
  const refused = error.status === 403;
  const state = empty(refused ? "You cannot see this" : "This could not be loaded", sentence(error.message), {
    icon: refused ? "lock" : "alert",
    tone: refused ? "neutral" : "bad",
    action: retry && !refused && button("Try again", { onclick: retry }),
  });
  state.setAttribute("role", "alert");
  return state;
}

export const needsRole = (role, me, what) =>
  card({}, empty(`This needs the ${role} role`,
    `${what} You are signed in as ${me.id}, with the ${me.roles[0]} role. Roles are set in the server's configuration.`,
    { icon: "lock" }));

/**
 * A place that shows loading, then what `make(signal)` resolves to, or its failure. `reload()` runs it again and keeps
 * the old content meanwhile. A newer run cancels the one before it, so a late reply never replaces a newer one.
 */
export function region(make) {
  const place = h("div.region", loading());
  let running;
  place.reload = async () => {
    running?.abort();
    const { signal } = (running = new AbortController());
    place.setAttribute("aria-busy", true);
    const content = await (async () => make(signal))().catch((error) => {
      if (isAbort(error)) return null;
      if (!("status" in error)) reportError(error);
      return failure(error, place.reload);
    });
    if (signal.aborted) return;
    fill(place, content).removeAttribute("aria-busy");
  };
  place.reload();
  return place;
}

/** Opens a modal dialog, which removes itself when closed. */
export function dialog(title, ...body) {
  const close = button("Close", { kind: "quiet", icon: "close", iconOnly: true, onclick: () => box.close() });
  const box = h("dialog", { "aria-label": title, closedby: "any", onclose: () => box.remove() },
    h("div.card-head", h("h2", title), close), h("div.card-body.stack", body));
  document.querySelector("main").append(box);
  box.showModal();
  return box;
}
