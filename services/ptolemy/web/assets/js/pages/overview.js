// The project's counters and latest activity, the server's health, and who is signed in.

import { h } from "../dom.js";
import { count, plural, sentence, words } from "../format.js";
import { noProject } from "../projects.js";
import { noteRow, opener } from "../rows.js";
import { openSheet } from "../sheet.js";
import { badge, card, empty, facts, region, stat, when } from "../ui.js";

const HEALTH_EVERY_MS = 15_000;
const STATUS = { ok: ["Healthy", "good"], degraded: ["Degraded", "warn"], unhealthy: ["Unhealthy", "bad"] };
const CHECK = { up: ["Up", "good"], down: ["Down", "bad"], disabled: ["Not configured", "neutral"] };
const PARTS = { workerd: "Core", brain: "Brain", embedder: "Embedder", postgres: "PostgreSQL", mcp: "MCP", qdrant: "Qdrant" };

export default function (page) {
  const health = region(() => healthReport(page));
  page.every(HEALTH_EVERY_MS, health.reload);
  const recent = () =>
    card({ title: "Recent observations", aside: h("a", { href: page.link("/memory") }, "Browse all"), flush: true },
      region(() => observations(page)));
  if (page.project) page.root.append(region(() => counters(page)));
  page.root.append(h("div.split",
    page.project ? h("div.stack", recent(), card({ title: "Recent sessions", flush: true }, region(() => sessions(page)))) : noProject(page.params.project),
    h("div.stack", card({ title: "Health", flush: true }, health), identity(page.me))));
}

async function counters({ api, project }) {
  const [stats, { repositories }] = await Promise.all([api.get("/api/stats", { project }), api.get("/api/code/repositories", { project })]);
  const total = (name) => repositories.reduce((sum, repository) => sum + repository[name], 0);
  return h("div.stats",
    stat("Observations", count(stats.observations), "in this project"),
    stat("Sessions", count(stats.sessions), `${count(stats.active_sessions)} active`),
    stat("Edges", count(stats.edges), "between observations"),
    stat("Code symbols", count(total("symbols")), repositories.length ? `in ${plural(total("files"), "file")}` : "no code is indexed"));
}

async function observations(page) {
  const found = await page.api.get("/api/observations", { project: page.project, limit: 5 });
  if (!found.observations.length) {
    return empty("Nothing saved yet", "Save a note from a terminal, or let an agent do it over MCP.", { command: 'ptolemy save "TEXT"' });
  }
  return h("div.list", found.observations.map((note) => noteRow(note, opener(page, { id: note.id }, () => openSheet(page, { id: note.id })))));
}

async function sessions({ api, project, link }) {
  const found = await api.get("/api/sessions", { project, limit: 5 });
  if (!found.sessions.length) return empty("No sessions yet", "A session groups what was saved in one conversation.");
  return h("div.list", found.sessions.map((session) =>
    h("a.list-row.row-head", { href: link("/memory", { session: session.id }) },
      h("div.clip", h("div.strong.clip", session.id),
        h("div.muted.small", `${plural(session.observation_count, "observation")}, started `, when(session.started_at))),
      session.ended_at ? badge("Ended") : badge("Active", "good", { dot: true }))));
}

async function healthReport({ api }) {
  const report = await api.get("/api/health");
  return h("ul.list",
    h("li.list-row.row-head", h("span.strong", "Server"), badge(...STATUS[report.status], { dot: true })),
    report.checks.map((check) =>
      h("li.list-row",
        h("div.row-head", PARTS[check.name] ?? check.name,
          h("span.row", check.status === "up" && h("span.muted.small.number", `${check.latency_ms} ms`), badge(...CHECK[check.status]))),
        check.error && h("p.muted.small", sentence(check.error)))));
}

const identity = (me) =>
  card({ title: "Signed in as" }, facts([
    ["Name", me.id],
    ["Role", words(me.roles[0])],
    ["Projects", me.projects.includes("*") ? "All" : me.projects.join(", ") || "None"],
    ["Clearance", words(me.classification_clearance)],
    ["Method", words(me.auth_method)],
  ]));
