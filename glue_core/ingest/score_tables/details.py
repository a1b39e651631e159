"""A table's other columns, as what is known of a model: its size, its link and its metadata."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from glue_core.formats.numbers import number
from glue_core.text import squash

PARAMETERS = re.compile(
    r"(?:n|no|num|number)?(?:of)?(?:total|trainable|trained|tuned|tunable)?"
    r"(?:param(?:s|eters?)?(?:count)?|para|trainable|modelsize|size)(?P<unit>[kmb]|millions?)?"
)
_AVERAGE = re.compile(
    r"(super)?(glue)?(macro)?(avg|average|mean|overall|score|all|ave)?(glue)?(score)?"
)
_SIZE = re.compile(
    r"[~≈]?(?:(?P<grouped>[1-9]\d{0,2}(?:[, ']\d{3})+)|(?P<plain>\d+(?:[.,]\d+)?(?:e\+?\d+)?))"
    r" ?(?P<unit>[kmb]?)[*†]?"
)
_POINTED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")  # 300.000 is either of two numbers
MOST_COLUMNS = 60  # kept as metadata; a tracker exports a model's whole configuration
_LONGEST_KEY, _LONGEST_TEXT = 60, 500


def plain(text: str) -> str:
    """Take Markdown's bold and LaTeX's markup off a name: `BERT$_{base}$` is `BERT_base`."""
    text = re.sub(r"^\*\*(.+)\*\*$|^\\text\w\w\{(.+)\}$", lambda match: match[1] or match[2], text)
    markup = r"\\(?:text|math)\w*|[\\{}]"
    text = re.sub(
        r"\$([^$]*[\\_^][^$]*)\$", lambda m: re.sub(markup, "", m[1].replace("infty", "inf")), text
    )
    return "".join(filter(str.isprintable, text)).strip()


def take(cells: dict[str, str], headings: Sequence[str]) -> str:
    """Remove and return the cell under the first of these headings that there is."""
    keys = (key for word in headings for key in cells if squash(key) == word)
    return cells.pop(next(keys, ""), "")


def is_average(heading: str) -> bool:
    """Say whether a heading is that of the table's own average."""
    return bool(squash(heading) and _AVERAGE.fullmatch(squash(heading)))


def with_clear_sizes(rows: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """Settle by its whole column what a size means: `125.000.000` explains `300.000`.

    A column in an unnamed unit, as where one model has `0.3`, gets a heading that is no size's.
    """
    sizes = [
        (key, text)
        for row in rows
        for key, text in row.items()
        if (named := PARAMETERS.fullmatch(squash(key))) and not named["unit"]
    ]
    grouped = {key for key, text in sizes if _POINTED.fullmatch(text) and text.count(".") > 1}
    vague = {key for key, text in sizes if re.fullmatch(r"\d+[.,]\d?[1-9]", text)}
    return [
        {
            f"{key} in the table" if key in vague else key: (
                text.replace(".", "") if key in grouped and _POINTED.fullmatch(text) else text
            )
            for key, text in row.items()
        }
        for row in rows
    ]


def details_of(cells: Mapping[str, str]) -> dict[str, Any]:
    """Return the fields of a run that these cells give. What no field takes is metadata."""
    fields: dict[str, Any] = {}
    rest = {}
    for key, text in cells.items():
        word, size = squash(key), _size(key, text)
        if size is not None and not _is_trainable(key) and "parameters" not in fields:
            fields["parameters"] = size
        elif word in ("link", "url") and re.fullmatch(r"https?://\S{1,480}", text):
            fields["link"] = text
        elif word == "description":
            fields["description"] = text[:_LONGEST_TEXT]
        else:
            rest[key] = text
    return fields | {"metadata": metadata_of(rest)}


def metadata_of(cells: Mapping[str, str]) -> dict[str, Any]:
    """Return cells as a run's metadata: numbers where they are surely numbers."""
    metadata: dict[str, Any] = {}
    for key, text in cells.items():
        size = _size(key, text)
        is_trainable = size is not None and _is_trainable(key) and "trainable" not in metadata
        metadata["trainable" if is_trainable else key_of(key)] = size or _value(key, text)
    return metadata


def key_of(heading: str) -> str:
    """Make a key of metadata out of a heading."""
    if is_average(heading):
        return f"{plain(heading).rstrip('.')} in the table"
    key = " ".join(re.sub("[=,]", " ", plain(heading)).split())[:_LONGEST_KEY].strip() or "column"
    return f"{key} in the table" if key in ("parameters", "seed") else key


def _is_trainable(heading: str) -> bool:
    return bool(re.search("train|tun", heading.casefold()))


def _size(heading: str, text: str) -> int | None:
    named, size = PARAMETERS.fullmatch(squash(heading)), _SIZE.fullmatch(text.casefold())
    if not (named and size) or "%" in heading:
        return None
    digits = size["plain"] or re.sub(r"\D", "", size["grouped"])
    unit = size["unit"] or (named["unit"] or " ")[0]
    count = number(digits) * 1000 ** " kmb".index(unit)
    # A bare size may be in megabytes.
    vague = unit == " " and (squash(heading) == "size" or _POINTED.fullmatch(digits))
    whole = math.isfinite(count) and count <= 1e15 and math.isclose(count, round(count))
    return round(count) if whole and not vague else None


def _value(heading: str, text: str) -> int | float | str:
    if re.fullmatch(r"-?(0|[1-9]\d{0,17})", text):
        return int(text)
    unclear = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+|\d+|[(\[].*", text)  # such as 1,200 and 007
    unclear_size = PARAMETERS.fullmatch(squash(heading)) and _POINTED.fullmatch(text)
    if unclear or unclear_size or math.isnan(number(text)):
        return plain(text)[:_LONGEST_TEXT]
    return number(text)
