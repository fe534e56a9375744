// Stored text for reading. Code is set apart; nothing in it ever becomes a link, an image or markup.

import { h } from "./dom.js";

const BLOCK = /^(```.*\n[^]*?\n```|(?:\|.*\|(?:\n|$)){2,})/m;
const TABLE_RULE = /\|(?: *:?-{3,}:? *\|)+/;
const OPENING = 120;
const SOFT_BREAK = /(?<=\S)\n *(?![-*+>] |\d+[.)] |#|[\s|])/g;

const inline = (text) => text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? h("code", part) : part));

/** Fenced code and tables keep their columns. With `reflow`, a paragraph's lines are joined, as Markdown joins them. */
export const prose = (text, { reflow } = {}) =>
  text.split(BLOCK).map((part, n) => {
    if (n % 2) return h("pre.code", part.replace(/^```.*\n|\n```$/g, ""));
    return inline((reflow ? part.replace(SOFT_BREAK, " ") : part).replace(/^\n+|\n+$/g, ""));
  });

/** The start of a text on one line, without the marks of Markdown that only clutter it there. `2**8` and `a || b` are none. */
export function glimpse(text, length = 320) {
  const start = text.slice(0, length);
  return (TABLE_RULE.test(start) ? start.replace(new RegExp(TABLE_RULE, "g"), "").replace(/\s*\|[\s|]*/g, " · ") : start)
    .replace(/^#+ .*\n|^```\w*|^- |`/gm, "")
    .replace(/(?<=^|\s)\*\*([^\s*](?:[^*]*[^\s*])?)\*\*(?=$|[\s.,:;!?])/g, "$1")
    .replace(/(?<![\w)\]])\[([^\]\n]+)\]\([^)\s]*\)/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
}

export const titleOf = (note) => note.title || glimpse(note.content ?? note.snippet, OPENING) || "Untitled";
