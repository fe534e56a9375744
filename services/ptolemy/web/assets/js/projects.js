// The projects that the caller may see. They appear while the tab is open, so the list can be read again.

import { isAbort } from "./api.js";
import { card, empty } from "./ui.js";

const LAST = "ptolemy.project";

/** Sends "change" when the names differ from those read before. */
export class Projects extends EventTarget {
  names = [];
  #api; #reading;

  constructor(api) {
    super();
    this.#api = api;
  }

  /** A newer read cancels the one before it. */
  async read() {
    this.#reading?.abort();
    const { signal } = (this.#reading = new AbortController());
    const names = (await this.#api.get("/api/agent/projects", {}, { signal })).projects.map(({ id }) => id);
    if (JSON.stringify(names) === JSON.stringify(this.names)) return;
    this.names = names;
    this.dispatchEvent(new Event("change"));
  }

  /** If the server does not answer, the list stays as it is; the page itself reports that. */
  refresh = () => this.read().catch((error) => isAbort(error) || "status" in error || reportError(error));

  /** The one that an address names, known or not; or else the last one chosen; or else the first. */
  choose(named) {
    const chosen = named || [sessionStorage.getItem(LAST), ...this.names].find((name) => this.names.includes(name));
    const known = this.names.includes(chosen);
    if (known) sessionStorage.setItem(LAST, chosen);
    return { name: chosen, known };
  }
}

/** What stands in place of a project that is not known. */
export const noProject = (name) =>
  card({}, name
    ? empty("This project is not available", "It does not exist or is not granted to you. Choose another project.", { icon: "lock" })
    : empty("No projects yet", "A project appears when something is saved to it. To import a folder's documents and code, run:",
      { command: "ptolemy ingest . --project NAME" }));
