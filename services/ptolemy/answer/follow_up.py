"""Rewrites a follow-up so that it stands alone: "Who owns it?" becomes "Who owns billing service?".

Rules do it, so it works without a Brain. A conversation lends a few words to the question and nothing else: it is never
evidence, and no model is shown it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from ptolemy.retrieval import query, tiers
from ptolemy.retrieval.terms import terms
from ptolemy.text import Text

LONGEST = 400
"""Characters. A longer question brings its own context."""
FEW_TERMS = 2
SUBJECT_WORDS = 8

_WORD = re.compile(r"\w(?:[\w./:@'’-]*\w)?")
_PERSON = re.compile(r"\b(?:he|she|him|his|her)\b", re.I)
_PRONOUN = re.compile(
    r"""\b(?:he|she|him|his|her|it|its|they|them|their|there(?=\W*$)
    | (?:this|that|these|those)(?:\ ones?\b)?(?!\ (?:project|repo|team|days|week|month|quarter|year|sprint)))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ELLIPSIS = re.compile(
    r"\W*(?:(?:and |but |ok,? )?(?:what|how) about|and(?! (?:wh|how|is|are|was|were|do|did|can|has)))\s+(.+)", re.I
)
_PLACED = re.compile(r"(?:in|on|at|for|with|during|from|after|before)\b", re.I)
_MORE = frozenset(terms("tell say more else explain elaborate details please go exactly really ok okay thanks one"))
_NO_SUBJECT = _MORE.union(terms("use back up down out off"))
_OWNED = re.compile(r"\bof (?=(?:the|our|my|an?) )", re.I)
_ASKS_KIND = re.compile(r"\W*(?:and )?(?:\w+ )?(?:which|what|how)(?: (?:many|much))? (\w+)", re.I)
_VERB_NEXT = frozenset(["who", "we", "i", "you", "to"])
_VERB_LAST = frozenset(["do", "does", "did", "can", "should", "will"])


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: Text


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to complete a follow-up."""

    text: str
    own: frozenset[str]
    """The terms that the follow-up itself brings."""
    lent: frozenset[str]
    kind: Literal["pronoun", "ellipsis", "possible"]
    """A `possible` follow-up may as well stand alone; only what is found can tell."""


def readings(question: str, history: Sequence[Message]) -> list[Reading]:
    """The likeliest first; none for a question that plainly stands alone."""
    earlier, reply = "", ""
    for message in history:
        text = " ".join(message.content.split())[:LONGEST]
        if message.role == "assistant":
            reply = text
        elif (found := _readings(text, earlier, reply)) and (found[0].kind != "possible" or len(found[0].own) < 2):
            earlier, reply = found[0].text[:LONGEST], ""
        else:
            earlier, reply = text, ""
    return _readings(" ".join(question.split()), earlier, reply)


def _readings(question: str, earlier: str, reply: str) -> list[Reading]:
    subject = earlier and (_subject(earlier) or _name(reply, earlier) or _kind(earlier))
    if len(question) > LONGEST or not subject or tiers.is_broad(query.read(question)):
        return []
    own = frozenset(terms(question)) - _MORE
    if not own:
        return [Reading(earlier, own, frozenset(terms(earlier)), "pronoun")]
    if rest := _ELLIPSIS.fullmatch(question.rstrip("?.! ")):
        added = f"{earlier.rstrip('?.! ')} {rest[1]}?"
        swapped = earlier.replace(subject, rest[1]) if subject in earlier else added
        texts = [added] if _PLACED.match(rest[1]) or _PRONOUN.search(rest[1]) else dict.fromkeys([swapped, added])
        return [Reading(text, own, frozenset(terms(text)) - own, "ellipsis") for text in texts]
    pronoun = _PRONOUN.search(question)
    if pronoun and not _name(question[: pronoun.start()].partition(" ")[2]):
        if _PERSON.fullmatch(pronoun[0]):
            asked_who = earlier.lower().startswith("who")
            subject = (asked_who and _name(reply, earlier)) or _name(earlier.partition(" ")[2]) or subject
        text = question[: pronoun.start()] + subject + question[pronoun.end() :]
        return [Reading(text, own, frozenset(terms(subject)) - own, "pronoun" if len(own) <= FEW_TERMS else "possible")]
    if len(own) <= FEW_TERMS and not _name(question.partition(" ")[2]):
        return [Reading(f"{question.rstrip('?.! ')} ({subject})?", own, frozenset(terms(subject)) - own, "possible")]
    return []


def _subject(question: str) -> str:
    """What a question is about: its first run of content words, less the kind of thing asked for and the verb."""
    words = _WORD.findall(_OWNED.split(question)[-1])  # "the port of the gateway" is about the gateway
    before = ["", *map(str.lower, words)]
    kind, verb_last = _kind(question), False
    for is_content, places in groupby(range(len(words)), lambda at: bool(set(terms(words[at])) - _NO_SUBJECT)):
        run = list(places)
        if not is_content:
            verb_last = verb_last or any(before[at + 1] in _VERB_LAST for at in run)
            continue
        if words[run[0]] == kind:
            run = run[2:]  # "Which team owns billing?"
        elif before[run[0]] in _VERB_NEXT:
            run, verb_last = run[1:], False
        elif before[-1] in ("do", "use") and run[-1] == len(words) - 2:
            pass  # the verb is not in the run
        elif len(run) > 1 and (verb_last or words[run[-1]].endswith("ed")):
            names = [at for at in run if words[at][0].isupper()]
            run = names if names[:1] == run[:1] else run[:-1]
        if run:
            return " ".join(words[at] for at in run[:SUBJECT_WORDS])
    return ""


def _kind(question: str) -> str:
    found = _ASKS_KIND.match(question)
    return found[1] if found and terms(found[1]) else ""


def _name(text: str, known: str = "") -> str:
    """The first run of capitalised words that `known` lacks."""
    old = set(terms(known))
    for is_name, run in groupby(_WORD.findall(text), lambda word: word[0].isupper() and bool(set(terms(word)) - old)):
        if is_name:
            return " ".join(list(run)[:SUBJECT_WORDS])
    return ""
