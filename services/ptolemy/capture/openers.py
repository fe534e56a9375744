"""A statement's words without the openers of speech, which say nothing of where or whether it holds."""

import re

from ptolemy.answer.check.words import Word, read

_OPENERS = re.compile(
    r"""(?: (?:by[ ]the[ ]way|btw|fyi|honestly|anyway|basically|please|(?:note|remember)[ ]that)\b[,:]?[ ]
        | (?:hi|hey|hello|oh|ok|okay|right|thanks|sorry|update|correction|note|remember|heads[ ]up|for[ ]the[ ]record)
          [,:!][ ] )*""",
    re.VERBOSE | re.IGNORECASE,
)


def said(text: str) -> list[Word]:
    return read(_OPENERS.sub("", text, count=1))
