"""Whether what a model wrote may be stored as a fact. A grammar can fail to apply, so nothing is taken on trust."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ValidationError

from ptolemy.answer.check.support import supporting
from ptolemy.answer.sentences import Sentence
from ptolemy.capture.openers import said
from ptolemy.capture.prompt import CONTENT_CHARS, SUBJECT_CHARS
from ptolemy.capture.taxonomy import Perspective, Predicate, spelled_out
from ptolemy.text import Text

Rejected = Literal["malformed", "empty", "too_long", "outside_taxonomy", "not_in_turn", "changes_meaning", "duplicate"]

_WORD = re.compile(r"\w+")


class Atom(BaseModel):
    content: Text
    perspective: Perspective
    fact_subject: Text
    fact_predicate: Predicate


@dataclass(frozen=True, slots=True)
class Accepted:
    atom: Atom
    sentence: Sentence
    """The sentence of the turn that it was copied from."""


def validate(written: object, turn: list[Sentence]) -> Accepted | Rejected:
    try:
        atom = Atom.model_validate(written)
    except ValidationError as error:
        unlisted = all(e["type"] == "literal_error" and isinstance(e["input"], str) for e in error.errors())
        return "outside_taxonomy" if unlisted else "malformed"
    atom.content, atom.fact_subject = (" ".join(text.split()) for text in (atom.content, atom.fact_subject))
    if not (_WORD.search(atom.content) and _WORD.search(atom.fact_subject)):
        return "empty"
    if len(atom.content) > CONTENT_CHARS or len(atom.fact_subject) > SUBJECT_CHARS:
        return "too_long"
    sources = [sentence for sentence in turn if _is_trimmed(atom.content, sentence.text)]
    source = next((sentence for sentence in sources if supporting(atom.content, [sentence])), None)
    if source is None:
        return "changes_meaning" if sources else "not_in_turn"
    if _drops_its_setting(atom.content, source.text):
        if len(source.text) > CONTENT_CHARS:
            return "changes_meaning"
        atom.content = source.text
    elif copied := re.search(re.escape(atom.content), source.text, re.IGNORECASE):
        atom.content = copied[0]  # models capitalise, and an identifier's case matters
    atom.fact_predicate = spelled_out(atom.content) or atom.fact_predicate
    return Accepted(atom, source)


def _is_trimmed(content: str, sentence: str) -> bool:
    """It is the sentence with words left out, and none added or moved."""
    rest = iter(_WORD.findall(sentence.casefold()))
    return all(word in rest for word in _WORD.findall(content.casefold()))


def _drops_its_setting(content: str, sentence: str) -> bool:
    """`In staging, billing listens on 81` is true only whole, so a fact may leave out clauses but not split one."""
    kept, words = {word.key for word in said(content)}, said(sentence)
    clauses = {word.clause for word in words if word.key in kept}
    return any(word.clause in clauses and word.key not in kept for word in words)
