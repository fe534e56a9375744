"""The time that a question names, to be matched with when an observation was made."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + "|sept"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_WRITTEN = re.compile(
    rf"\b(?:(?P<before>{_DAY}) (?:of )?)?(?P<month>{_MONTH})\b\.?"
    rf"(?: (?P<after>{_DAY})\b)?(?:,? ?(?:of )?(?P<year>{_YEAR})\b)?",
    re.IGNORECASE | re.ASCII,  # or a long s would match `s`, and a dotted capital I would match `i`
)
_ISO = re.compile(rf"\b({_YEAR})-([01]\d)(?:-([0-3]\d))?\b")
_BARE_YEAR = re.compile(rf"(?<![\w.:/-])({_YEAR})(?![\w/-]|[.:]\w)")
_RELATIVE = re.compile(r"\b(today|yesterday|(?:this|last|past) (?:week|month|year))\b", re.IGNORECASE | re.ASCII)
_LEADS_TO_A_MONTH = re.compile(r"\b(?:in|during|of|since|last|early|late|mid)[ -]$", re.IGNORECASE)
_TOLD_WITHIN = timedelta(7)
"""People write of a thing for some days after it happens."""


@dataclass(frozen=True, slots=True)
class Period:
    first: date
    last: date
    any_year: bool = False

    def closeness(self, day: date) -> float:
        """From 0 to 1. A shorter period says more, so lying in it counts for more."""
        if self.any_year:
            day = date(self.first.year, day.month, day.day)
        length = (self.last - self.first).days
        full = 1.0 if length < 7 else 0.55 if length < 31 else 0.25
        if self.first <= day <= self.last:
            return full
        if self.last < day <= self.last + _TOLD_WITHIN:
            return full * (0.9 if length < 7 else 0.5)
        return 0.5 if length < 7 and (day.year, day.month) == (self.first.year, self.first.month) else 0.0

    @property
    def cues(self) -> list[str]:
        """Terms under which its observations are indexed. A year is too wide to narrow a search."""
        length = (self.last - self.first).days
        if self.any_year:
            return [f"month:{self.first:%m}"]
        days = [f"day:{self.first + timedelta(n)}" for n in range(length + 1)] if length < 8 else []
        return [*days, f"month:{self.first:%Y-%m}"] if length < 31 else []


def cues(day: date) -> list[str]:
    return [f"day:{day}", f"month:{day:%Y-%m}", f"month:{day:%m}"]


def periods(question: str, today: date) -> list[Period]:
    found = [_period(int(year), int(month), day) for year, month, day in _ISO.findall(question)]
    for match in _WRITTEN.finditer(question):
        day = match["before"] or match["after"] or ""
        # Alone, `may`, `march` or `Jan` is as likely a verb or a person.
        if day or match["year"] or _LEADS_TO_A_MONTH.search(question[max(0, match.start() - 8) : match.start()]):
            month = [name[:3] for name in _MONTHS].index(match["month"][:3].lower()) + 1
            found.append(_period(int(match["year"] or 0), month, day.rstrip("stndrhSTNDRH")))
    found += [_relative(words.lower(), today) for words in _RELATIVE.findall(question)]
    years = (Period(date(int(year), 1, 1), date(int(year), 12, 31)) for year in _BARE_YEAR.findall(question))
    return ([period for period in found if period] or list(years))[:4]


def _period(year: int, month: int, day: str) -> Period | None:
    leap_year = 2000  # stands in where none is named, since it has every day
    try:
        first = date(year or leap_year, month, int(day or 1))
    except ValueError:
        return None
    return Period(first, first if day else first.replace(day=monthrange(first.year, month)[1]), any_year=not year)


def _relative(words: str, today: date) -> Period:
    match words.split():
        case ["today"]:
            return Period(today, today)
        case ["yesterday"]:
            return Period(today - timedelta(1), today - timedelta(1))
        case ["past", unit]:
            return Period(today - timedelta({"week": 7, "month": 30, "year": 365}[unit]), today)
        case [which, unit]:
            start = _start(today, unit)
            eve = start - timedelta(1)
            return Period(start, today) if which == "this" else Period(_start(eve, unit), eve)
    raise AssertionError(words)


def _start(day: date, unit: str) -> date:
    return day - timedelta(day.weekday()) if unit == "week" else date(day.year, day.month if unit == "month" else 1, 1)
