"""The type of every piece of text that a caller sends."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from ptolemy.errors import TooLarge

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: object) -> object:
    """NUL and half a surrogate pair are legal in JSON but not in a database or a tokenizer; both become U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be blank")
    return value


def at_most(kib: int, what: str) -> AfterValidator:
    def check(value: str) -> str:
        if len(value.encode()) > kib * 1024:
            raise TooLarge(f"{what} is longer than the limit of {kib:,} KiB")
        return value

    return AfterValidator(check)


Storable = BeforeValidator(storable)
Text = Annotated[str, Storable]
Name = Annotated[str, Field(max_length=256), Storable, AfterValidator(not_blank), AfterValidator(str.strip)]
"""A project, subject, session, author or key."""
Question = Annotated[Text, AfterValidator(not_blank), at_most(8, "the question")]
