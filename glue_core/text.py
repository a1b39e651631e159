"""Numbers and lists in words, and users' text made safe for the place where it is shown."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

DASH = "–"
QUALIFIED_MARK, FROM_MNLI_MARK, SUBSET_MARK = "‡", "§", "¶"  # after a score
MAX_NAME = 120  # characters, of a run or a group
LONG = 320  # characters from which a model's answer is shortened
AROUND = 110  # characters of it that stay in sight on each side

_CONTROLS = re.compile(r"(?!\t|\r?\n)[\x00-\x1f\x7f-\x9f]")  # all but tabs and line breaks
# Places inside a web address, an e-mail address, or the code of an emoji or an icon.
_INSIDE_SHORTHAND = re.compile(
    r"(?<=\w)(?=\\://)|(?<=www)(?=\.)|(?<=\S)(?=@\w)|(?<=:)(?=[\w\\+-]+\\:|material/)",
    re.IGNORECASE,
)


class Style(NamedTuple):
    """How a sentence writes users' text: plainly, or made to stand out."""

    plain: Callable[[str], str] = str
    strong: Callable[[str], str] = str


class Footnote(NamedTuple):
    """A sign after a score, and the sentence that it stands for."""

    mark: str
    message: str


PLAIN = Style()
QUOTED = Style(strong=lambda name: f"'{name}'")


def rounded(value: float | None, *, signed: bool = False) -> str:
    """One decimal, and a dash for what is missing or undefined."""
    if value is None or math.isnan(value):
        return DASH
    value += math.copysign(1e-9, value)  # a mean of 87.05 is 87.1, however its float falls
    return f"{value:+z.1f}" if signed else f"{value:z.1f}"


def as_shown(value: float) -> float:
    """The number that `rounded` prints. Scores that print alike are treated as equal."""
    return value if math.isnan(value) else float(rounded(value))


def span(interval: tuple[float, float] | None, *, signed: bool = False) -> str:
    """Write an interval, as in `80.4 to 87.1`."""
    if interval is None:
        return DASH
    return " to ".join(rounded(end, signed=signed) for end in interval)


def interval_clause(interval: tuple[float, float] | None) -> str:
    """Write an interval in brackets, to follow a score."""
    return f" (95% CI {span(interval)})" if interval else ""


def in_short(count: float) -> str:
    """Write a count as papers write parameters: 2.2k, 0.3M, 125M, 1.5B."""
    steps = ((999.5e6, 1e9, "B"), (99_500, 1e6, "M"), (0, 1e3, "k"))
    scale, suffix = next((scale, suffix) for start, scale, suffix in steps if count >= start)
    return f"{round(count / scale, 0 if count / scale >= 10 else 1):g}{suffix}"


def p_value(p: float | None) -> str:
    """Write a p-value to three decimals."""
    if p is None or math.isnan(p):
        return DASH
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float) -> str:
    """`p = 0.031` or `p < 0.001`, for a sentence."""
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def listed(items: Iterable[str]) -> str:
    """Join words with commas and `and`."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def some_names(names: Sequence[str], style: Style = PLAIN, most: int = 3) -> str:
    """`A, B and 4 others`."""
    shown = names if len(names) <= most else names[: most - 1]
    others = [counted(len(names) - len(shown), "other")] if len(shown) < len(names) else []
    return listed([*map(style.strong, shown), *others])


def items(value: str | Iterable[str] | None) -> tuple[str, ...]:
    """The parts of a comma-separated list, or of a list that is already in parts."""
    parts = value.split(",") if isinstance(value, str) else map(str, () if value is None else value)
    return tuple(filter(None, map(str.strip, parts)))


def counted(count: int, noun: str) -> str:
    """Write a count and its noun, as in `3 tasks`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def file_stem(name: str) -> str:
    """For a download that is named after a run."""
    return re.sub(r"[^\w-]+", "-", name).strip("-") or "run"


def markdown(text: str, nothing: str = ":small[]") -> str:
    """Escape all that Markdown, HTML or Streamlit could act on.

    Addresses and emoji codes are found after escapes are read. So they are cut in two by markup
    that shows `nothing`, and that is not copied with the text.
    """
    escaped = re.sub(r"([\\`*_\[\]<>#|~$&:!])", r"\\\1", without_controls(" ".join(text.split())))
    escaped = re.sub(r"^(\d*)([-+.)] )", r"\1\\\2", escaped)  # it would begin a list
    return _INSIDE_SHORTHAND.sub(nothing, escaped)


def without_controls(text: str) -> str:
    """Replace the characters that a terminal would act on."""
    return _CONTROLS.sub("?", text)


def spreadsheet(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def fold(text: str) -> str:
    """Return a text without case, padding or variant forms of its characters."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def squash(name: str) -> str:
    """A name without case, spaces or punctuation, so that `SST-2` meets `sst2`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def ends_of(text: str) -> str:
    """Shorten a long answer to its ends, where a refusal or a cut-off shows."""
    return text if len(text) < LONG else f"{text[:AROUND]} … {text[-AROUND:]}"


def first_few(names: Iterable[str], most: int = 8) -> str:
    """Join names with commas, and cut a long list short."""
    every = list(names)
    return ", ".join(every if len(every) <= most else [*every[:most], "…"])


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it keeps the capitals in the rest, as in `Mean of F1`."""
    return text[:1].upper() + text[1:]


def printable(name: str) -> str:
    """Replace the characters of a path that cannot be shown."""
    return "".join(c if c.isprintable() else "?" for c in name.replace("\\", "/"))
