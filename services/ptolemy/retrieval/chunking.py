"""Cuts a long text into passages of about equal size, at the strongest break near each cut."""

import math

CHUNK = 2000
"""The most characters in a passage."""

_BREAKS = ("\n\n", "\r\n\r\n", "\n", ". ", "。", "? ", "! ", "; ", ", ", " ")


def passages(text: str) -> list[str]:
    found, start = [], 0
    while (left := len(text) - start) > CHUNK:
        even = left // math.ceil(left / CHUNK)
        earliest, latest = start + even * 2 // 3, start + min(CHUNK, even * 4 // 3)
        cuts = (at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, earliest, latest)) >= 0)
        end = next(cuts, latest)
        found.append(text[start:end])
        start = end
    return [passage for piece in [*found, text[start:]] if (passage := piece.strip())]
