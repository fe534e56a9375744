// What waits for a person. The approver's token is asked for at each decision, sent once and not kept.

import { asHeader, isAbort } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence, words } from "../format.js";
import { intentView, revealed } from "../intent.js";
import { badge, button, card, dialog, empty, field, notice, region, table, when } from "../ui.js";

const EVERY_MS = 5000;
const STATES = { pending: "warn", approved: "good", used: "good", rejected: "bad" };
const EFFECTS = { allow: "good", ask: "warn", deny: "bad" };

export default async function (page) {
  const outcome = h("div", { tabindex: -1, hidden: true });
  const read = () => Promise.all([
    page.api.get("/api/approvals", { limit: 1000 }),
    page.api.get("/api/approvals", { state: "all" }),
    page.api.get("/api/policy/decisions", { limit: 20 }),
  ]);
  let shown;
  const lists = region(async () => {
    shown = null;
    const [waiting, all, decisions] = (shown = await read());
    const earlier = all.filter(({ state }) => state !== "pending");
    return h("div.stack",
      waiting.length ? waiting.map((approval) => request(approval, decide)) : card({}, nothingWaits()),
      earlier.length > 0 && card({ title: "Earlier requests", flush: true }, table("Earlier requests", EARLIER(look), earlier)),
      decisions.length > 0 && card({ title: "Latest decisions of the guard", flush: true }, table("Decisions", DECISIONS, decisions)));
  });

  function decide(approval, verb) {
    confirm(page, approval, verb, (answered) => {
      fill(outcome, notice(`${words(answered.state)} by ${answered.decided_by}.`, "good")).hidden = false;
      outcome.focus();
      lists.reload();
    });
  }

  function look(approval) {
    const box = dialog("Request", about(approval), intentView(approval), choices(approval, (...choice) => (box.close(), decide(...choice))));
  }

  page.root.append(outcome, lists);
  // The lists hold still under an open dialog, and are drawn anew only when they differ, so the focus stays.
  // A failed read differs too: "Nothing waits" must not outlast the server.
  page.every(EVERY_MS, async () => {
    if (document.querySelector("dialog")) return;
    const latest = await read().catch(() => null);
    if (JSON.stringify(latest) !== JSON.stringify(shown)) await lists.reload();
  });
  if (page.params.id) {
    const { id } = page.params;
    page.setParams({ id: null });
    await page.api.get(`/api/approvals/${encodeURIComponent(id)}`).then(look, (error) => {
      if (!isAbort(error)) fill(outcome, notice(`The request that the link names cannot be shown: ${error.message}`, "bad")).hidden = false;
    });
  }
}

const nothingWaits = () =>
  empty("Nothing waits for approval", "When the policy asks about an action, such as a Brain with an unknown image, it appears here.", { icon: "check", tone: "good" });

const stateBadge = ({ state }) => badge(words(state), STATES[state], { dot: true });

const about = (approval) =>
  h("div",
    h("p.strong.wrap", revealed(sentence(approval.reason))),
    h("p.muted.small.wrap", "Asked by ", revealed(approval.requested_by), " ", when(approval.requested_at), ". ",
      approval.state === "pending" && ["Expires ", when(approval.expires_at), ". "],
      approval.standing ? "Once used, an approval lasts until it is withdrawn." : "An approval is good for one use."));

function choices(approval, decide) {
  if (approval.expires_at && approval.state !== "pending" && new Date(approval.expires_at) <= Date.now()) return null;
  const granted = ["approved", "used"].includes(approval.state);
  const offer = (verb, kind) => button(`${verb}…`, { kind, onclick: () => decide(approval, verb) });
  return h("div.row.end",
    approval.state !== "rejected" && offer(granted ? "Withdraw" : "Reject", "danger"),
    !granted && offer("Approve", "primary"));
}

const request = (approval, decide) =>
  card({ title: h("span.mono", revealed(approval.intent.kind)), aside: stateBadge(approval) },
    h("div.stack", about(approval), intentView(approval), choices(approval, decide)));

function confirm(page, approval, verb, onAnswer) {
  const token = h("input", { type: "password", required: true, autocomplete: "off" });
  const problem = h("p.muted.small", "Your own token as an approver, not the one that you signed in with. It is sent once and not kept.");
  const submit = button(verb, { kind: verb === "Approve" ? "primary" : "danger", type: "submit" });
  const refusal = h("div", { hidden: true });

  async function onsubmit(event) {
    event.preventDefault();
    const headers = { "Ptolemy-Approver": asHeader(token.value) };
    [token.value, submit.disabled] = ["", true];
    try {
      const answered = await page.api.post(`/api/approvals/${approval.id}/${verb === "Approve" ? "approve" : "reject"}`, null, { headers });
      box.close();
      onAnswer(answered);
    } catch (error) {
      if (isAbort(error)) return;
      fill(refusal, notice(sentence(error.message), "bad")).hidden = submit.disabled = false;
      token.focus();
    }
  }
  const box = dialog(`${verb} this request`, about(approval), intentView(approval),
    h("form.stack.tight", { onsubmit }, field("Approver's token", token), problem, refusal,
      h("div.row.end", button("Cancel", { onclick: () => box.close() }), submit)));
  token.focus({ preventScroll: true });
}

const action = (intent) => h("span.mono", revealed(intent.kind));

const EARLIER = (look) => [
  { title: "Action", cell: ({ intent }) => action(intent) },
  { title: "State", cell: stateBadge },
  { title: "Asked by", class: "wide-only wrap", cell: (approval) => revealed(approval.requested_by) },
  { title: "Decided by", class: "wide-only", cell: (approval) => approval.decided_by },
  { title: "Asked", class: "wide-only", cell: (approval) => when(approval.requested_at) },
  { title: "Intent", class: "number", cell: (approval) => button("View", { onclick: () => look(approval) }) },
];

const DECISIONS = [
  { title: "Action", cell: ({ intent }) => action(intent) },
  { title: "Effect", cell: ({ effect }) => badge(words(effect), EFFECTS[effect]) },
  { title: "Reason", class: "wide-only wrap", cell: ({ reason }) => revealed(sentence(reason)) },
  { title: "When", class: "wide-only", cell: ({ at }) => when(at) },
  { title: "Intent", class: "number", cell: (decision) => button("View", { onclick: () => dialog("Intent", h("p.wrap", revealed(sentence(decision.reason))), intentView(decision)) }) },
];
