"""Extractive answers: the best few sentences of the evidence, word for word. No model and no embedding is used."""

import re
import textwrap
from dataclasses import dataclass

from ptolemy.answer.evidence import Asked, Claim, Evidence
from ptolemy.answer.sentences import Sentence
from ptolemy.retrieval.results import Hit

MAX_CITATIONS = 3
CANDIDATES = 5
QUOTE_CHARS = 420
LONGEST_QUOTE = 900
SENTENCE_WEIGHT = 0.8
"""How much a source's best sentence counts beside its score in the search."""
WELL_COVERED = 0.75
CLOSE_SCORE = 0.85
RIVAL_SCORE = 0.6
"""A further source is quoted only if it scores this share of the best one's score."""

_RELATIVE_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|(?:last|next|this) (?:night|week|weekend|month|year|\w{3,6}day))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class _Candidate:
    item: Evidence
    best: int
    shares: list[float]
    covered: set[str]
    score: float


def quote(asked: Asked, evidence: list[Evidence]) -> list[Claim]:
    top = max((item.hit.score for item in evidence), default=0) or 1
    candidates = [_candidate(asked, item, top) for item in evidence[:CANDIDATES] if item.sentences]
    candidates.sort(key=lambda candidate: -candidate.score)
    claims: list[Claim] = []
    for candidate in candidates:
        if claims and not _adds_to(candidate, candidates[0], asked):
            continue
        text = _passage(candidate, asked)
        if all(text not in claim.text for claim in claims):
            claims.append(Claim(_dated(text, candidate.item), candidate.item, text))
        if len(claims) == MAX_CITATIONS:
            break
    return claims


def _dated(text: str, item: Evidence) -> str:
    """`Yesterday` means nothing without the day on which it was written."""
    if isinstance(item.hit, Hit) and _RELATIVE_TIME.search(text) and "```" not in text:
        return f"{text} (written {item.hit.created_at:%Y-%m-%d})"
    return text


def _candidate(asked: Asked, item: Evidence, top: float) -> _Candidate:
    shares = []
    covered: set[str] = set()
    for sentence in item.sentences:
        own = asked.weights.keys() & sentence.terms
        around = (asked.weights.keys() & item.setting_terms(sentence)) - own
        covered |= own | around
        # A word that is common in the project weighs little, yet a sentence that says it stands better alone.
        share = 0.6 * asked.share(own) + 0.4 * len(own) / (len(asked.weights) or 1) + 0.4 * asked.share(around)
        # Among equals, a sentence that says something beats a greeting, a question or a bare command.
        shares.append(
            share * (0.6 if sentence.asks or sentence.kind == "code" else 1) + min(len(sentence.text), 80) / 4000
        )
    with_questions = max(shares)
    while len(shares) > 1 and item.sentences[len(shares) - 1].asks:
        shares.pop()  # A question is worth quoting only with the reply that follows it.
    best = shares.index(max(shares))
    small_talk = shares[best] < with_questions and len(item.sentences[best].text) < 25
    says_nothing = small_talk or (len(shares) == 1 and item.sentences[0].asks)
    return _Candidate(
        item, best, shares, covered, 0 if says_nothing else item.hit.score / top + SENTENCE_WEIGHT * shares[best]
    )


def _adds_to(other: _Candidate, first: _Candidate, asked: Asked) -> bool:
    """Beside a source that fits the question well, one that covers only a part of the same is about something else."""
    lacks = first.covered - other.covered
    is_turn = isinstance(other.item.hit, Hit) and other.item.hit.session_id  # it may leave the name to its neighbours
    if other.covered < first.covered and lacks <= asked.names and not is_turn:
        return False  # it says of the EU region what was asked about the US region
    if asked.share(first.covered) > WELL_COVERED:
        if other.covered >= first.covered and max(other.shares) >= max(first.shares) - 0.05:
            return True
        if other.covered <= first.covered:
            return other.score >= CLOSE_SCORE * first.score
    return other.score >= RIVAL_SCORE * first.score


def _passage(candidate: _Candidate, asked: Asked) -> str:
    """The best sentence, with the neighbours that it needs or that go on with the subject."""
    shares = candidate.shares
    found = candidate.item.sentences[: len(shares)]
    first = last = candidate.best
    best = found[first]

    def fits(at: int, limit: int = QUOTE_CHARS) -> bool:
        if not 0 <= at < len(found) or found[at].heading != best.heading:
            return False
        return sum(len(each.text) for each in found[min(first, at) : max(last, at) + 1]) <= limit

    def completes(at: int) -> bool:
        """Whether that sentence holds a word of the question which the quotation lacks so far."""
        quoted = candidate.item.setting_terms(best).union(*(each.terms for each in found[first : last + 1]))
        return not (asked.weights.keys() - quoted).isdisjoint(found[at].terms)

    leans_back = best.refers_back or best.kind == "code" or best.text.startswith("[")
    leans_back = leans_back and fits(first - 1, LONGEST_QUOTE) and found[first - 1].kind != "code"
    if leans_back or (fits(first - 1) and found[first - 1].kind == best.kind == "prose" and completes(first - 1)):
        first -= 1
    while fits(last + 1, LONGEST_QUOTE if found[last].text.endswith(":") else QUOTE_CHARS):
        here, following = found[last], found[last + 1]
        is_label = here.kind == "prose" and here.text[-1].isalnum() and here.text.count(" ") < 3
        introduced = (
            is_label or here.text.endswith(":") or here.asks or (best.text.endswith(":") and following.kind == "item")
        )
        goes_on = following.kind == here.kind == "prose" and not following.asks
        on_subject = following.refers_back or bool(best.speaker) or shares[last + 1] >= 0.8 * shares[candidate.best]
        if not (introduced or (goes_on and (on_subject or completes(last + 1)))):
            break
        last += 1
    return (f"{best.speaker}: " if best.speaker else "") + _joined(found[first : last + 1])


def _joined(run: list[Sentence]) -> str:
    text = ""
    for sentence in run:
        if sentence.kind == "code":
            code = sentence.text if len(sentence.text) <= LONGEST_QUOTE else f"{sentence.text[:LONGEST_QUOTE]} …"
            text += f"\n```\n{code}\n```\n"
        else:
            listed = sentence.kind != "prose" and run[0].text.endswith(":") and text
            text += ("\n- " if listed else "\n" if text[-1:].isalnum() else " ") + _shortened(sentence.text)
    return text.strip()


def _shortened(text: str) -> str:
    if len(text) <= LONGEST_QUOTE:
        return text
    return textwrap.wrap(text[: LONGEST_QUOTE + 1], LONGEST_QUOTE)[0] + " …"
