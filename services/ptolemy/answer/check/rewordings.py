"""Other ways to say a claim or a sentence, which mean the same or less. Any of them may be matched in its place."""

import re

from ptolemy.answer.check.asides import is_bare

LONGEST = 400
"""Characters. The patterns backtrack, so longer text is matched only as it stands."""

_PLAIN = r"(?:(?!\b(?:and|or|but|that|which|if|when)\b)[^,;:])+"
_THING = r"(?:the|an?|each|every|all|our|my) [\w-]+(?: [\w-]+)?"
_CAUSAL = [
    re.compile(
        rf"(?P<cause>{_PLAIN}) (?:caus(?:es|ed)|led to|leads to|result(?:s|ed) in) (?!by )(?P<effect>{_PLAIN})\."
    ),
    re.compile(
        rf"(?P<effect>{_PLAIN}) (?:(?:is|are|was|were) (?:caused by|traced to)|result(?:s|ed) from|stem(?:s|med) from)"
        rf" (?P<cause>{_PLAIN})\."
    ),
]
_BOTH_SIDES = {
    r"\bthinking (?:of|about)\b": "considering",
    r"\b(?:remains?|stays?)(?= [a-z]+(?:ed|able|id)\b)": "is",
    rf"^([\w' -]+? ({_THING}) and (?:still |then )?[a-z]+) (?:it|them)\b": r"\1 \2",
}
_OF_A_SENTENCE = {
    r"(?<!\w) ?any ?more(?=[.,]|$)": "",
    r",? and then\b": " before",
    r"^Neither ([^,]+?) nor ([\w' -]+?) (?=(?:is|are|was|were|can|[a-z]+s) )": r"\1 and \2 not ",
}
_OF_A_CLAIM = {
    r"\bsince\b|(?<=, )as\b": "because",
    r"(?<=[a-z]), ([A-Z]\w*(?: [A-Z]\w*)*)(?:,|(?=\.))": r" \1",
    r"\b(prefers? [\w ]+?) to\b": r"\1 over",
    r"^(.+?) uses? ([\w `.-]+?) to ([a-z]+ [^,;]+)\.$": r"\1 \3 with \2.",
    r"\b(?:at least|a minimum of) ([a-z]+) (?=\d)": r"\1 at least ",
}


def of_claim(text: str) -> list[str]:
    """Each of these implies the claim."""
    return _reworded(text, _BOTH_SIDES | _OF_A_CLAIM)


def of_sentence(text: str) -> list[str]:
    """The sentence implies each of these."""
    return _reworded(text, _BOTH_SIDES | _OF_A_SENTENCE)


def _reworded(text: str, rules: dict[str, str]) -> list[str]:
    if len(text) > LONGEST:
        return []
    found = [re.sub(pattern, replacement, text) for pattern, replacement in rules.items()]
    for shape in _CAUSAL:
        # A doubt or a denial marks only the words after it, so `may have caused` needs one to show on.
        if (parts := shape.fullmatch(text)) and all(is_bare(f"{part} thing") for part in parts.groups()):
            found.append(f"{parts['effect']} because of {parts['cause']}.")
    return [other for other in dict.fromkeys(found) if other != text]
