"""The names that several texts share, spelled as people wrote them. Retrieval knows a name only by its stems."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ptolemy.retrieval import names

_OPENING = re.compile(r"(?:^|[.!?:]\s+)[A-Z](?=[a-z]*\b)", re.MULTILINE)
_AROUND = "\"'`“”‘’()[]{}<>*,.;:!?"
_POSSESSIVE = re.compile(r"['’]s$")
_MOST_WORDS = 8


class Entity(NamedTuple):
    key: str
    label: str
    mentioned_by: list[str]


async def shared(texts: Mapping[str, str], limit: int) -> list[Entity]:
    """The most mentioned first. A word with a capital only where it opens a sentence may be no name, and comes last."""
    mentions, certain = defaultdict(list), set()
    for id_, text in texts.items():
        for key in names.names(text):
            mentions[key].append(id_)
        certain |= names.names(_OPENING.sub(lambda opening: opening[0].lower(), text))
        await asyncio.sleep(0)
    words = set(re.findall(r"\w+", " ".join(texts.values())))
    found: list[Entity] = []
    for key in sorted(mentions, key=lambda key: (key not in certain, -len(mentions[key]), key)):
        if len(mentions[key]) > 1 and len(found) < limit:
            label = _spelling(key, texts[mentions[key][0]])
            if key in certain or label.lower() not in words:
                found.append(Entity(key, label, mentions[key]))
            await asyncio.sleep(0)
    return found


def _spelling(key: str, text: str) -> str:
    words = text.split()
    for start, word in enumerate(words):
        if names.normal(word).partition(" ")[0] == key.partition(" ")[0]:
            for end in range(start + 1, start + _MOST_WORDS + 1):
                if key in names.names(phrase := " ".join(words[start:end])):
                    return _POSSESSIVE.sub("", phrase.strip(_AROUND))
    return key
