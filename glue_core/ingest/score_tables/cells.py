"""The scores in a cell, as papers write them: `91.2±0.3`, `**88.9/84.8**`, `91.2 (0.3)`, `–`."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from glue_core.formats.numbers import number

_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?"
_SCORE = re.compile(
    rf"(?P<value>[+-]?{_NUMBER}) ?(?:[_^]? ?\(? ?± ?(?P<sd>{_NUMBER}) ?\)?|_ ?(?P<low>{_NUMBER})"
    rf"|\( ?(?P<bracket>{_NUMBER}) ?\))? ?(?:[_^]?\( ?[-+↑↓] ?{_NUMBER} ?\))?"
)
_MISSING = re.compile(r"[-‐‒–—―?./ ]*|na|nan|none|null|nil|tbd|todo|oom|x|#na|<na>")
_PLUS_MINUS = re.compile(r"\+ ?/? ?-|\\pm|\\textpm")
_MARKS = re.compile(
    r"\^\{?(?:\\[a-z]+|[a-z*†‡]|\d(?![\d.]))\}?|\\[a-z]+|\\[ ,;!]|[\\{}$*†‡§¶%`~≈]|\[\d+\]"
)


class Score(NamedTuple):
    """A number, and its standard deviation."""

    value: float
    spread: float | None = None
    bracketed: bool = False  # the spread is written `(0.3)`, as another score might be


@lru_cache(maxsize=4096)  # each cell is looked at by several rules
def scores_in(text: str) -> tuple[Score | None, ...] | None:
    """Parse each part between slashes. A dash has none; anything else gives None."""
    if len(text) > 100:
        return None
    if not math.isnan(plain := number(text)) and not _has_footnote(text):
        return (Score(plain),)
    text = re.sub(r"[¹²³⁰⁴-⁹]", "", re.sub(r"[₀-₉]", r"_\g<0>", text, count=1))
    two_scales = re.match(r"0?[.,]\d+[^%\d][^%]*\d ?%", text)  # as in `0.70±0.5%`
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-").replace("n/a", "na")
    text = _MARKS.sub("", _PLUS_MINUS.sub("±", text)).strip("_' ")
    if _MISSING.fullmatch(text):
        return ()
    if two_scales:
        return None
    scores: list[Score | None] = []
    for part in (part.strip("_ ") for part in text.split("/")):
        if _MISSING.fullmatch(part):
            scores.append(None)
        elif (match := _SCORE.fullmatch(part)) and not math.isnan(value := number(match["value"])):
            spread = match["sd"] or match["low"] or match["bracket"]
            scores.append(Score(value, number(spread) if spread else None, bool(match["bracket"])))
        else:
            return None
    return tuple(scores) if any(scores) else ()


def position_in(text: str) -> float:
    """Parse an epoch or a step, such as `3`, `3/10` or `checkpoint-300`. NaN if it is none."""
    return number(re.sub(r"(?i)^(checkpoint|ckpt|epoch|step)[-_ =]?|/\d+$", "", text))


def _has_footnote(text: str) -> bool:
    """`number` would read the mark in `91.2¹` as a digit."""
    return any(unicodedata.category(character) == "No" for character in text)
