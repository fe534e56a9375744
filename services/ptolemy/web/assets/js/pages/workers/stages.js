// A Worker's stages and state in people's words.

import { secondsOf } from "../../clock.js";
import { h, onPlainClick } from "../../dom.js";
import { badge } from "../../ui.js";

export const STAGES = {
  waiting: "Waiting",
  approval: "Approval",
  starting: "Starting",
  task: "Task",
  stage1: "Stage 1",
  queue: "Queued",
  stage2: "Stage 2",
};
const ENDS = { Merged: ["Merged", "good"], Failed: ["Failed", "bad"], Cancelled: ["Cancelled"], Stage1Passed: ["Passed", "good"] };

export const placeOf = ({ namespace, name }) => `${namespace}/${name}`;

export function stateBadge(worker) {
  if (worker.finished) return badge(...ENDS[worker.phase]);
  const stage = worker.timeline.at(-1)?.stage ?? "waiting";
  const tone = { approval: "warn", waiting: "neutral", queue: "neutral" }[stage] ?? "accent";
  return badge(stage === "approval" ? "Needs approval" : STAGES[stage], tone, { dot: true });
}

/** Each stage with its `from` and `to`, in seconds. The one that it is in has no `to`. */
export function spansOf({ timeline }) {
  const spans = timeline.map((step, i) => ({ ...step, from: secondsOf(step.at), to: timeline[i + 1] && secondsOf(timeline[i + 1].at) }));
  return spans.filter(({ stage }) => stage !== "finished");
}

export const endOf = (worker, now) => (worker.finished ? secondsOf(worker.timeline.at(-1)?.at ?? worker.created_at) : now);

/** A link to the Worker, which a plain click opens in place. */
export const opener = (page, tag, worker, open) =>
  h(tag, {
    href: page.link("/workers", { worker: placeOf(worker) }),
    onclick: onPlainClick(open),
  });
