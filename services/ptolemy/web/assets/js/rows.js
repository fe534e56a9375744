// One line of a list for an observation or a symbol, and the button that makes a list longer.

import { isAbort } from "./api.js";
import { fill, h, onPlainClick } from "./dom.js";
import { sentence, words } from "./format.js";
import { glimpse } from "./prose.js";
import { badge, button, notice, when } from "./ui.js";

const TONES = { decision: "accent", bugfix: "warn", discovery: "good", learning: "good" };

export const typeBadge = (type) => badge(words(type), TONES[type]);

export const place = ({ path, line_start: first, line_end: last }) =>
  `${path}:${first}${last > first ? `–${last}` : ""}`;

/** The attributes of a link that opens `{id}` or `{symbol}` in place, or on the Memory page in a new tab. */
export const opener = (page, target, open) => ({
  href: page.link("/memory", target),
  onclick: onPlainClick(open),
});

/** For an observation or a search's hit. `mark` turns its text into what is shown. */
export function noteRow(note, link, mark = (text) => text) {
  const text = glimpse(note.snippet ?? note.content);
  const labels = [note.author, ...(note.tags ?? []).slice(0, 3).map((tag) => `#${tag}`)].filter(Boolean);
  const marks = [note.type !== "manual" && typeBadge(note.type), ...labels.map((label) => h("span.clip", label))].filter(Boolean);
  return h("a.list-row.note-row", link,
    h("div.row-head",
      h(note.title ? "span.strong.clip" : "span.snippet.untitled", mark(note.title || text || "Untitled")),
      h("span.row.muted.small", when(note.created_at), note.score != null && h("span.number.strong", { title: "Score" }, note.score.toFixed(2)))),
    note.title && h("p.snippet.muted", mark(text)),
    marks.length > 0 && h("div.row.muted.small", marks));
}

export const symbolRow = (symbol, link) =>
  h("a.list-row", link,
    h("div.row-head", h("span.mono.strong.clip", symbol.name), badge(symbol.kind)),
    h("div.muted.small.wrap", place(symbol)),
    symbol.doc && h("p.snippet.muted.small", glimpse(symbol.doc)));

/** A button that calls `next(cursor)`, which shows a page and resolves to the cursor after it. */
export function more(cursor, next) {
  const problem = h("div");
  let busy = false;
  async function onclick() {
    if (busy) return;
    busy = true;
    try {
      cursor = await next(cursor);
      fill(problem);
      if (!cursor) footer.remove();
    } catch (error) {
      if (!isAbort(error)) fill(problem, notice(sentence(error.message), "bad"));
    }
    busy = false;
  }
  const footer = h("div.more", problem, button("Show more", { kind: "quiet", onclick }));
  return cursor && footer;
}
