// Shows the page that the address names. An address holds a project and ids, never a question or a token.

import { address, client, isAbort } from "./api.js";
import { fill, h, onPlainClick } from "./dom.js";
import { noProject } from "./projects.js";
import { card, failure, needsRole } from "./ui.js";

const ROLES = ["viewer", "member", "admin", "owner"];

export const PAGES = [
  { path: "/", name: "overview", title: "Overview", about: "What this project holds, and how the server is doing." },
  { path: "/memory", name: "memory", title: "Memory", about: "Search what people and agents saved.", needsProject: true },
  { path: "/agent", name: "agent", title: "Agent", about: "Answers from the project's memory and code, with their sources.", needsProject: true },
  { path: "/graph", name: "graph", title: "Graph", about: "How the project's notes and code are connected.", needsProject: true },
  { path: "/brains", name: "brains", title: "Brains", about: "Model servers that sleep when idle and wake on the next request.", startsGroup: true },
  { path: "/workers", name: "workers", title: "Workers", about: "Changes made in parallel and merged one at a time." },
  { path: "/approvals", name: "approvals", title: "Approvals", about: "Actions that wait for a person's decision.", role: "admin", startsGroup: true },
  { path: "/audit", name: "audit", title: "Audit", about: "Who asked for what, and how it ended.", role: "admin" },
];

// All are fetched at the start, so a tab that stays open through an upgrade never mixes two versions.
const modules = new Map(PAGES.map(({ name }) => [name, import(`./pages/${name}.js`)]));

/** Routes until `session` aborts. `onShow(entry, project)` lets the frame follow. Returns `go(address)`. */
export function route({ main, me, projects, session, onShow }) {
  const can = (role) => ROLES.indexOf(me.roles[0]) >= ROLES.indexOf(role);
  let visit, entry, project, kept;

  async function show({ focus }) {
    visit?.abort();
    visit = new AbortController();
    const signal = AbortSignal.any([session, visit.signal]);
    entry = PAGES.find(({ path }) => path === location.pathname) ?? PAGES[0];
    const { path } = entry, params = Object.fromEntries(new URLSearchParams(location.search));
    const { name, known } = projects.choose(params.project);
    if (name !== project?.name || !kept) kept = {};
    project = { name, known };

    const setParams = (changes, { push } = {}) =>
      history[push ? "pushState" : "replaceState"](null, "", address(path, Object.assign(params, changes)));
    setParams({ project: name });
    const [heading, actions, root] = [h("h1", { tabindex: -1 }, entry.title), h("div.row"), h("div.stack")];
    fill(main, h("header.page-head", h("div", heading, h("p.muted", entry.about)), actions), root);
    document.title = `${entry.title} · Ptolemy`;
    onShow(entry, name);
    if (focus) heading.focus();

    if (entry.role && !can(entry.role)) return fill(root, needsRole(entry.role, me, "This page is for those who run the server."));
    if (!known && entry.needsProject) return fill(root, noProject(name));
    const page = {
      root, actions, signal, me, can, params, setParams, go,
      project: known ? name : undefined,
      kept: (kept[entry.name] ??= {}),
      api: client(signal),
      link: (to, more) => address(to, { project: name, ...more }),
      every: (ms, work) => repeat(ms, work, signal),
    };
    try {
      const module = await modules.get(entry.name);
      if (!signal.aborted) await module.default(page);
    } catch (error) {
      if (isAbort(error)) return;
      if (!("status" in error)) reportError(error);
      fill(root, card({}, failure(error, () => location.reload())));
    }
  }

  function go(to, { focus = true } = {}) {
    if (to !== location.pathname + location.search) history.pushState(null, "", to);
    scrollTo(0, 0);
    show({ focus });
    projects.refresh();
  }

  // Only a page that is about the project is drawn anew, and only if its project came or went.
  projects.addEventListener("change", () => {
    const { name, known } = projects.choose(project.name);
    if (known !== project.known && (entry.needsProject || entry === PAGES[0])) show({ focus: false });
    else onShow(entry, name);
  });

  addEventListener("popstate", () => show({ focus: true }), { signal: session });
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href]");
    if (link && !event.defaultPrevented) onPlainClick(() => go(link.pathname + link.search))(event);
  }, { signal: session });
  show({ focus: false });
  return go;
}

/** Runs never overlap, and none starts while the tab is hidden. */
async function repeat(ms, work, signal) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    if (signal.aborted) return;
    if (!document.hidden) await (async () => work())().catch((error) => isAbort(error) || "status" in error || reportError(error));
  }
}
