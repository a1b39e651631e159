"""The text of a figure: its type, how wide it is, and where its lines break. None is cut."""

import re
from unicodedata import east_asian_width

SIZE, SMALL = 12, 10.5  # of type, in pixels
LINE = 13  # pixels from one line of text to the next
INK, FAINT = "#1c1f26", "#555b68"


def width(text: str, size: float = SIZE) -> float:
    """Estimate the longest line in Arial: only the renderer has the fonts."""
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def wrapped(text: str, room: float, size: float = SIZE) -> list[str]:
    """Break text into lines of `room` pixels: after a space or a hyphen, or else anywhere."""
    lines = [""]
    for word in re.findall(r"[^ /_-]*[ /_-]+|.+", printable(text)):
        for piece in [word] if width(word.rstrip(), size) <= room else word:
            if lines[-1] and width((lines[-1] + piece).rstrip(), size) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines if line.strip()]


def printable(text: str) -> str:
    """Put text on one line, without the control characters that an SVG file may not hold."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))


def _ems(character: str) -> float:
    if east_asian_width(character) in "WF" or character in "MW%@":
        return 1.0
    if character in "mw":
        return 0.82
    if character in " .,:;'!|/()[]-fijlrtI":
        return 0.3
    return 0.7 if character.isupper() else 0.56
