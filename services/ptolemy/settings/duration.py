"""Lengths of time as Kubernetes users write them: `90s`, `5m`, `1h30m`."""

import math
import re
from typing import Annotated

from pydantic import BeforeValidator, Field

DURATION = "^(never|([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,5}s)?)$"
_UNITS = {"h": 3600, "m": 60, "s": 1}


def seconds(text: str) -> float:
    """`never` is infinity, and a bare number is seconds."""
    if text == "never":
        return math.inf
    if re.fullmatch(DURATION, text):
        return sum(int(amount) * _UNITS[unit] for amount, unit in re.findall(r"(\d+)([hms])", text))
    try:
        return float(text)
    except ValueError:
        raise ValueError("must be a duration such as 90s, 5m or 1h30m") from None


Seconds = Annotated[float, Field(gt=0), BeforeValidator(lambda v: seconds(v) if isinstance(v, str) else v)]
