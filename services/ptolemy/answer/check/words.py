"""A sentence as its content words, each marked with what the small words around it say about its role."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from ptolemy.answer.check import english
from ptolemy.retrieval.terms import plain, stem

_LETTER = r"[\w\u0900-\u0963\u0966-\u0dff]"  # with the vowel signs of Indic scripts, which \w leaves out
_TOKEN = re.compile(
    r"(?P<number>(?:(?<![\w.])-)?\d+(?:[.,:/-]\d+)*)(?:st|nd|rd|th)?(?=[a-zA-Z]{0,3}(?!\w))"
    r"|(?P<possessive>(?<=\w)'s\b|(?<=s)'(?!\w))"
    rf"|(?:(?<!\w)(?:--?|/))?{_LETTER}+(?:(?:[./:@]+|-(?=\d))\w+)*[+#]*"
    r"|[,;:()%$€£<>≤≥—]"
)
_BEFORE_NUMBER = rf"(?=\s+[$€£]?(?:\d|(?:{'|'.join(english.NUMBERS)})\b))"
_REWRITES = [
    *((re.compile(rf"(?<![\w.,])(\d[\d.,]*) or (?:{old})\b"), rf"{new} \1") for old, new in english.OPEN_ENDS.items()),
    *((re.compile(old if "'" in old else rf"\b(?:{old})\b", re.I), new) for old, new in english.PHRASES.items()),
    *((re.compile(rf"\b(?:{old}){_BEFORE_NUMBER}", re.I), new) for old, new in english.BOUNDS.items()),
    (re.compile(r"([$€£])(\d[\d,]*(?:\.\d+)?)"), r"\2 \1"),
    (re.compile(r"\n"), ";"),  # the lines of a block of code
    (re.compile(r"<="), "≤"),
    (re.compile(r">="), "≥"),
    (re.compile(r"!="), " not "),
    (re.compile(r"\bnon-", re.I), "non"),
]
_CLAUSE_WORDS = 40
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_NOUN_ENDING = re.compile(r"(?<=\w{5})i$")


class Word(NamedTuple):
    text: str
    key: str
    """Equal for words that mean the same. A number's key holds its bound: `>50`."""
    kind: Literal["word", "name", "number", "pronoun"] = "word"
    unit: str = ""
    clause: int = 0
    """Counts the parts that `and`, `but` and the like divide."""
    phrase: int = 0
    """Counts the runs of words that nothing divides."""
    link: str = ""
    """The `if`, `because` or `which` that it stands under."""
    preposition: str = ""
    negated: bool = False
    hedge: str = ""
    tense: Literal["", "past", "will", "can"] = ""
    passive: bool = False
    """It is the verb of a passive clause."""
    determined: bool = False
    """An article or a possessive stands before it, so it is no verb."""


def _root(word: str) -> str:
    """The stemmer keeps a noun in `y` apart from its verb: `expiry`, `expire`."""
    return _NOUN_ENDING.sub("", stem(word))


_SYNONYMS = {_root(word): _root(first) for word, first in english.SYNONYMS.items()}


@lru_cache(maxsize=1 << 13)
def key(word: str) -> str:
    if not word.isalpha():
        return word
    root = _root(english.IRREGULAR.get(word, word))
    return _SYNONYMS.get(root, root)


_CHOOSING = frozenset(map(key, english.CHOOSING))


def tokens(text: str) -> list[str]:
    return [token[0].casefold() for token in _TOKEN.finditer(plain(text))]


def read(text: str, speaker: str = "") -> list[Word]:
    """The content words of one sentence. `I`, `we` and `my` become the speaker, where there is one."""
    text = plain(text).replace("’", "'")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _Reader(list(_TOKEN.finditer(text)), speaker).read()


class _Reader:
    def __init__(self, tokens: list[re.Match[str]], speaker: str) -> None:
        self.tokens = tokens
        self.lowered = ["", *(token[0].casefold() for token in tokens), ""]
        self.speaker = speaker
        self.words: list[Word] = []
        self.marks = Word("", "")  # what the next word inherits
        self.after_be = False
        self.is_closed = False  # a comma or the clause's end shows where the last preposition's reach stops
        self.clauses = 0
        self.interrupted: Word | None = None

    def read(self) -> list[Word]:
        for at, token in enumerate(self.tokens):
            before, word, after = self.lowered[at : at + 3]
            if token["possessive"]:
                self._possessive(before)
            elif token["number"] or word in english.NUMBERS:
                self._number(token["number"] or str(english.NUMBERS[word]), before)
            elif word in english.UNITS and before and self._follows_number(at):
                self.words[-1] = self.words[-1]._replace(unit=english.UNITS[word])
            elif self._is_label(token[0], at) or not self._structure(word, after, at):
                self._content(token[0], word, at)
        return self.words

    def _is_label(self, text: str, at: int) -> bool:
        """Capitals make a name of a small word: `Team A`, `the US`, `IT`, `returns None`."""
        small = text.casefold() in english.FILLERS | english.DETERMINERS | english.PRONOUNS | {"us"}
        is_value = text == "None" and self.lowered[at].isalpha() and self.lowered[at + 2] != "of"
        return is_value or (text.isupper() and small and (len(text) > 1 or self.lowered[at].isalnum()))

    def _follows_number(self, at: int) -> bool:
        return bool(self.tokens[at - 1]["number"]) or self.lowered[at] in english.NUMBERS

    def _mark(self, **marks: object) -> None:
        """Begin a new phrase."""
        self.marks = self.marks._replace(phrase=self.marks.phrase + 1, **marks)  # type: ignore[arg-type]

    def _new_clause(self, *, negated: bool = False, link: str = "", hedge: str = "") -> None:
        self.clauses += 1
        self.interrupted = None
        self._mark(clause=self.clauses, link=link, preposition="", negated=negated, hedge=hedge, tense="")
        self.after_be = False

    def _clause(self) -> list[Word]:
        return [word for word in self.words[-_CLAUSE_WORDS:] if word.clause == self.marks.clause]

    def _structure(self, word: str, after: str, at: int) -> bool:
        """Take in a word that only shapes the sentence; False for any other."""
        marks = self.marks
        if word in english.JOINS:
            # `not A or B` denies both; `if A and B` supposes both.
            goes_on = word in ("and", "or") and self.lowered[at] != ","
            link, hedge = (marks.link, marks.hedge) if goes_on else ("", "")
            self._new_clause(negated=word == "nor" or (marks.negated and word == "or"), link=link, hedge=hedge)
        elif word in ",:()—":
            self._pause(word, after, at)
        elif word in english.NEGATIONS or (word in english.FAILURES and after == "to"):
            self._mark(negated=not marks.negated, preposition="")
            self._look_back(after)
        elif word == "so" and self.lowered[at] == "," and after != "that" and self.words:
            self._give_reason()
        elif word in english.LINKS:
            self._mark(
                link=english.LINKS[word], preposition="", negated=word == "because" and self.lowered[at] == "not"
            )
        elif word == "instead_of" or (word == "over" and any(each.key in _CHOOSING for each in self._clause())):
            self._new_clause(negated=True)
            self.interrupted = marks
        elif word in english.PREPOSITIONS:
            self._resume()
            if not (word == "of" and marks.preposition):
                self._mark(preposition=english.PREPOSITIONS[word])
                self.is_closed = bool(self._clause()) or "," in self.lowered[at : at + _CLAUSE_WORDS]
        elif word in ("will", "can", "shall") and self.tokens[at][0] != "Will":
            self._mark(preposition="", tense="can" if word == "can" else "will")
        elif word in english.BE:
            self._mark(preposition=self._time(), tense="past" if word in ("was", "were") else marks.tense)
            self.after_be = True
        elif word in english.HEDGES and not self._is_noun(word, after, at):
            self._mark(hedge=english.HEDGES[word], preposition="")
            self._look_back(after)
        elif word in english.DETERMINERS or word in english.PRONOUNS:
            if word in english.PRONOUNS and not self._clause():
                self.words.append(marks._replace(text=word, kind="pronoun"))
            began = self.words and self.words[-1].phrase == marks.phrase
            self._mark(determined=word in english.DETERMINERS, preposition=self._time() if began else marks.preposition)
        else:
            return word in english.FILLERS or word in "<>≤≥" or (word in english.SPEAKER and not self.speaker)
        return True

    def _time(self) -> str:
        """The preposition that outlasts its first phrase, as in `after we added the index`."""
        return self.marks.preposition if self.marks.preposition in english.TIMES and self.is_closed else ""

    def _look_back(self, after: str) -> None:
        """A denial or a doubt with nothing after it, as in `…, which is false`, falls on what came before."""
        if after in ("", ",", ")") or after in english.JOINS:
            for at in range(len(self.words))[-_CLAUSE_WORDS:]:
                if self.words[at].clause == self.words[-1].clause:
                    self.words[at] = self.words[at]._replace(negated=self.marks.negated, hedge=self.marks.hedge)

    def _give_reason(self) -> None:
        """`A, so B` is read as `because A, B`."""
        clause = self.words[-1].clause
        for at in range(len(self.words))[-_CLAUSE_WORDS:]:
            if self.words[at].clause == clause:
                self.words[at] = self.words[at]._replace(link=self.words[at].link or "because")
        self._mark(clause=clause, link="", preposition="", negated=False, hedge="", tense="")

    def _resume(self) -> None:
        """In `chose A over B for the ledger`, the denial ends with B and the first clause goes on."""
        if self.interrupted and self._clause():
            self._mark(clause=self.interrupted.clause, negated=self.interrupted.negated)
            self.interrupted = None

    def _is_noun(self, word: str, after: str, at: int) -> bool:
        """The month of May, the `--force` option, or the Pro plan."""
        if word == "may":
            return self.tokens[at][0] == "May"
        if word == "option":
            return not self.lowered[at].isalpha()
        return word in ("plan", "plans") and after not in ("to", "on", "is")

    def _pause(self, mark: str, after: str, at: int) -> None:
        """A comma ends an introduction or an aside. Between two full statements it joins them, as `and` would."""
        self._resume()
        clause = self._clause()
        ahead = self.lowered[at + 2 : at + 5]
        stands = len(clause) >= 2 and not self.marks.link and not clause[0].preposition
        begins = after not in english.LINKS and after not in english.PREPOSITIONS
        long = all(word and word != "," and word not in english.JOINS for word in ahead)
        if mark == "," and stands and (after in english.NEGATIONS or (begins and long)):
            self._new_clause()
        else:
            listing = mark == "," and stands and begins
            self._mark(
                link="",
                preposition=self.marks.preposition if listing else "",
                negated=self.marks.negated and not self.marks.link,
            )

    def _possessive(self, owner: str) -> None:
        if owner in english.PRONOUNS or owner in english.FILLERS:
            return
        for at in reversed(range(len(self.words))[-_CLAUSE_WORDS:]):
            word = self.words[at]
            if at < len(self.words) - 1 and not (word.kind == "name" and word.phrase == self.marks.phrase):
                break
            self.words[at] = word._replace(preposition="of")
        self._mark(determined=True)

    def _number(self, digits: str, before: str) -> None:
        if english.NUMBERS.get(before, 0) >= 20 and self.words[-1].key.isdigit() and len(digits) == 1:
            digits = str(Decimal(self.words.pop().key) + Decimal(digits))
        value = digits.replace(",", "") if _GROUPED.fullmatch(digits) else digits
        self._add(Word(digits, before + value if before in ("<", ">", "≤", "≥") else value, "number"))

    def _content(self, text: str, word: str, at: int) -> None:
        if word in english.SPEAKER and text != "US":
            for name in self.speaker.split():
                self._add(Word(name, key(name.casefold()), "name"))
            if word == "my":
                self._possessive(word)
            return
        named = not text.isalpha() or not text[1:].islower() or text[0].isupper()
        participle = word.endswith("ed") or word in english.IRREGULAR
        passive = (
            participle and not (named or self.marks.determined) and (self.after_be or self.lowered[at + 2] == "by")
        )
        inflected = participle and english.IRREGULAR.get(word) != word
        if inflected and not (named or passive) and self._is_main_verb(at):
            self._mark(preposition="")
        if inflected and not (named or passive or self.marks.tense or self.marks.determined):
            self.marks = self.marks._replace(tense="past")
        self._add(Word(text, key(word), "name" if named else "word", passive=passive))
        self.after_be = self.after_be and (word.endswith("ly") or word in ("only", "always"))

    def _is_main_verb(self, at: int) -> bool:
        """In `a leak in the proxy caused the outage`, the subject and its `in` end where a verb takes an object."""
        after = self.tokens[at + 1][0] if at + 1 < len(self.tokens) else ""
        follows_a_noun = bool(self.words) and self.words[-1].phrase == self.marks.phrase
        in_subject = self.marks.preposition in ("in", "of", "for", "with") and not self.marks.tense
        return follows_a_noun and in_subject and (after in english.DETERMINERS or after.istitle())

    def _add(self, word: Word) -> None:
        self.words.append(self.marks._replace(text=word.text, key=word.key, kind=word.kind, passive=word.passive))
        if self.marks.determined:
            self.marks = self.marks._replace(determined=False)
