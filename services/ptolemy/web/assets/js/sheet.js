// The side sheet that shows one observation or one symbol, and leads on to its neighbours.

import { fill, h } from "./dom.js";
import { count, dateTime, words } from "./format.js";
import { prose, titleOf } from "./prose.js";
import { stageScores } from "./retrieval.js";
import { more, opener, place, symbolRow, typeBadge } from "./rows.js";
import { badge, dialog, facts, region, when } from "./ui.js";

const LINKS_AT_A_TIME = 10;
const FIRST_SHOWN = 20_000;
const AS_TARGET = { references: "Referenced by", follows: "Followed by", contradicts: "Contradicted by", supersedes: "Superseded by" };

/**
 * `target` is `{id}` or `{symbol}`. `hit` is the search's result for it, and `excerpt` the words that an answer cited.
 * `onMove` hears each target that is shown, and `{}` when the sheet closes.
 */
export function openSheet(page, target, { hit, excerpt, onMove } = {}) {
  const body = h("div", { tabindex: -1 });
  const box = dialog("Details", body);
  box.classList.add("sheet");
  box.addEventListener("close", () => page.signal.aborted || onMove?.({}));

  function show(next, context = {}) {
    const link = (to) => opener(page, to, () => (onMove?.(to), show(to), body.focus()));
    box.querySelector("h2").textContent = box.ariaLabel = next.id ? "Observation" : "Symbol";
    fill(body, region((signal) => (next.id ? observation : symbol)({ page, link, signal, ...next, ...context })));
    box.scrollTo(0, 0);
  }
  show(target, { hit, excerpt });
}

const section = (title, ...body) => h("section.stack.tight", { "aria-label": title }, h("h3.muted.small", title), body);

const cited = (excerpt) => excerpt && section("Cited", h("blockquote.prose", prose(excerpt)));

/** A megabyte of text is laid out only when it is asked for. */
function content({ content: text, source }) {
  const shown = h("div.prose", prose(text.slice(0, FIRST_SHOWN), { reflow: source?.endsWith(".md") }));
  return [shown, more(text.length > FIRST_SHOWN, async () => void fill(shown, text))];
}

async function observation({ page, link, signal, id, hit, excerpt }) {
  const path = `/api/observations/${encodeURIComponent(id)}`;
  const note = await page.api.get(path, {}, { signal });
  const [history, links] = await Promise.all([
    note.revision > 1 && revisions((cursor) => page.api.get(`${path}/revisions`, { cursor, limit: 20 }, { signal })),
    edges(page, note, link, signal),
  ]);
  return h("article.stack.detail",
    h("div.stack.tight",
      note.title && h("h3.detail-title.wrap", note.title),
      h("div.row", typeBadge(note.type), note.status !== "active" && badge(words(note.status), "warn"),
        note.scope === "personal" && badge("Personal", "accent"), badge(words(note.classification)), note.tags.map((tag) => badge(`#${tag}`)))),
    cited(excerpt),
    h("div", content(note)),
    hit && section("Score by stage", stageScores(hit), h("p.muted.small", `Total ${hit.score.toFixed(3)}. A very good match scores about 1.`)),
    links && section("Edges", links),
    history && section("Earlier revisions", history),
    section("About", facts([
      ["Project", note.project], ["Author", note.author], ["Subject", note.subject_id], ["Session", note.session_id],
      ["Source", note.source], ["Topic key", note.topic_key], ["Said again", note.reinforcements > 0 && count(note.reinforcements)],
      ["Created", dateTime(note.created_at)], ["Revised", note.revision > 1 && `${dateTime(note.updated_at)} (revision ${note.revision})`],
      ["Id", h("span.mono", note.id)],
    ])));
}

async function revisions(read) {
  const list = h("div.stack.tight");
  async function next(cursor) {
    const found = await read(cursor);
    list.append(...found.revisions.map((old) => {
      const text = h("blockquote");
      const ontoggle = () => fill(text, old.title && h("p.strong.wrap", old.title), content(old));
      return h("details", { ontoggle }, h("summary", `Revision ${old.revision}, `, when(old.updated_at)), text);
    }));
    return found.next_cursor;
  }
  const cursor = await next();
  return list.childElementCount > 0 && [list, more(cursor, next)];
}

async function edges(page, note, link, signal) {
  const list = h("div.list.boxed");
  async function row(edge) {
    const outward = edge.source_id === note.id;
    const id = outward ? edge.target_id : edge.source_id;
    const other = await page.api.get(`/api/observations/${id}`, {}, { signal });
    const ended = edge.valid_until && new Date(edge.valid_until) <= Date.now();
    return h("a.list-row.edge-row", link({ id }),
      badge((!outward && AS_TARGET[edge.type]) || words(edge.type)), h("span.clip", titleOf(other)), ended && badge("Ended", "warn"));
  }
  async function next(cursor) {
    const found = await page.api.get("/api/graph/edges", { observation_id: note.id, limit: LINKS_AT_A_TIME, cursor }, { signal });
    list.append(...(await Promise.all(found.edges.map(row))));
    return found.next_cursor;
  }
  if (note.status === "deleted") return null;
  const cursor = await next();
  return list.childElementCount > 0 && [list, more(cursor, next)];
}

async function symbol({ page, link, signal, symbol: id, excerpt }) {
  const found = await page.api.get("/api/code/symbol", { project: page.project, symbol: id }, { signal });
  const { name, kind, repository, signature, doc } = found.symbol;
  const neighbours = (title, symbols) =>
    symbols.length > 0 && section(title, h("div.list.boxed", symbols.map((each) => symbolRow(each, link({ symbol: each.id })))));
  return h("article.stack.detail",
    h("div.stack.tight", h("h3.detail-title.mono.wrap", name),
      h("div.row", badge(kind), badge(repository), h("span.muted.small.wrap", place(found.symbol)))),
    cited(excerpt),
    signature && h("pre.code", signature),
    doc && h("div.prose", prose(doc)),
    neighbours("Members", found.members),
    neighbours("Used by", found.callers),
    neighbours("Uses", found.callees),
    found.truncated && h("p.muted.small", "These lists are cut short. ", h("code", "ptolemy code show --limit N"), " shows more."));
}
