"""Every place in a text that names a label or a number, and whether the text means it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from glue_core.benchmark import Task
from glue_core.formats.numbers import number
from glue_core.ingest.free_text.words import Words
from glue_core.text import fold, squash


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    value: float | None  # a class or a number; None if it is only asked about, listed or denied
    denies: float | None = None
    everyday: bool = False  # a word such as "no"


Finder = Callable[[str], list[Mention]]

MARKS = r"""\s*_`"'“”‘’()\[\]{}<>$\\#"""  # of emphasis and quotation, for a character class
CONTEXT = 80  # characters before and after a mention that can change its meaning

_CLAUSE = re.compile(r"[.,;:!?\n]|\b(?:but|so|and|because|since|therefore|thus|hence)\b", re.I)
_NOT = (
    r"(?:\b(?:not(?! (?:only|just)\b)|no(?! (?:doubt|question)\b)|non|never|cannot|neither|nor|"
    r"without|hardly|rather than|instead of|fails? to|lacks?(?: of)?|absence of|far from|"
    r"unlikely)\b|n['’]t\b)"
)
_DENIED = re.compile(
    rf"{_NOT}(?:[{MARKS}-]|\b(?:an?|the|be|to|case of|considered|quite|\w+(?<!on)ly)\b)*+$", re.I
)
_DOUBTED = re.compile(
    rf"{_NOT}|\b(?:if|whether|either|unsure|doubtful|(?:check|test)(?:ing)? for)\b|"
    rf"\bbetween[{MARKS}]*$",
    re.I,
)
_ASKED = re.compile(r"[^.!\n]*\?")
_ANSWERED_NO = re.compile(
    rf"[{MARKS}]*[:?=][{MARKS}]*(?:no|false)(?![ \w]*\w)|[*_]* (?:does not|doesn't) (?:hold|apply)",
    re.I,
)
# A label that is being defined, a box that is not ticked, and a first impression.
_DISCUSSED = re.compile(
    r"[*_\"'”’]* (?:would |only )?(?:requires?|means?|needs?|impl(?:y|ies))\b|"
    r"[*_\"'”’]* (?:is not|isn['’]t|cannot|can['’]t)\b",
    re.I,
)
_UNTICKED = re.compile(r"\[ \] *\**$")
_TAKEN_BACK = re.compile(
    r"\b(?:starts?|begins?|at first|initially|may|might|could)\b[^|]*\|[^.!?\n]*\b(?:but|yet)\b",
    re.I,
)
_OPENS = re.compile(
    rf"(?:^|[.!?:=\n]|\*\*|boxed\{{|text\w*\{{|<answer>|\b(?:answer|label) (?:is|would be)\b|"
    rf"\b(?:option|choice|so|therefore,|thus,))[{MARKS}-]*$",
    re.I,
)
_CLOSES = re.compile(r"""[ *_`"'”’$]*(?:$|[.,;:!\n)\]}<(]|[-–—] |[–—]|(?:because|since)\b)""")
_YES_IT_IS = re.compile(r" (?:it|they|the|this|these)\b", re.I)
_OF_GRAMMAR = re.compile(r" (?!and\b|in\b|sentence|english|because\b)\w", re.I)
_LISTED = re.compile(
    rf"[{MARKS}]*(?:[,/|]|(?:, ?)?\b(?:or(?: \w+)?|and|vs\.?|versus)\b)[{MARKS}]*", re.I
)
_ONE_OF = re.compile(r"""[ *_`"'”’]*(?:[/|]|(?:or|and|vs|versus)\b)""", re.I)
_RANGE = re.compile(r"\s*(?:\([^()]{0,40}\))?\s*(?:[-–—]|to|and|or)\s*", re.I)
_NUMBER = re.compile(
    r"(?<![\w.,])(?P<number>(?:(?<![\w)])-)?(?:\d{1,9}(?:[.,]\d{1,20})?|\.\d{1,20}))"
    r"(?:\**\s?(?:/|out of)\s?(?P<of>\d{1,9}(?:\.\d{1,9})?))?"
)
_COUNTED = re.compile(r"\b(?:sentence|text|step|example|confidence)s?[\s#:\"]*$", re.I)
_OF_A_SCALE = re.compile(r" (?:on|points?|stars?|for|as|is (?:my|the))\b", re.I)
_NUMBERED_LINE = re.compile(r"(?m)^[ *]*(\d{1,2})[.)]\** +\S")


def of_labels(words: Words) -> Finder:
    """Make a function that finds the labels in a text."""
    spelled = (
        r"[ _\\-]{0,2}".join(word) if word.isalnum() and not word.isdigit() else re.escape(word)
        for word in sorted(words.classes, key=len, reverse=True)
    )
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(spelled)})(?![^\W_]|[.,]\d)", re.I)
    return partial(_labels, words, pattern)


def of_numbers(task: Task) -> Finder:
    """Make a function that finds the numbers in a text."""
    return partial(_numbers, task.bounds)


def _labels(words: Words, pattern: re.Pattern[str], text: str) -> list[Mention]:
    mentions = (_label(words, text, *match.span()) for match in pattern.finditer(text))
    return _without_lists(text, [mention for mention in mentions if mention], _LISTED)


def _label(words: Words, text: str, start: int, end: int) -> Mention | None:
    word, value = fold(text[start:end]), words.get(text[start:end])
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    if value is None or (word == "grammatical" and _OF_GRAMMAR.match(after)):  # as in "... error"
        return None
    if word.isdigit() and _NUMBERED_LINE.fullmatch(before.rpartition("\n")[2] + word + after[:3]):
        return None  # it numbers an item of a list
    if word in words.everyday or squash(word) in words.everyday:
        ends = _CLOSES.match(after) or (word in ("yes", "no") and _YES_IT_IS.match(after))
        if _ONE_OF.match(after):
            return Mention(start, end, None)
        listed = before.endswith((" or ", "/"))
        if listed or (ends and _OPENS.search(before)):
            return Mention(start, end, None if listed else value, everyday=True)
        return None
    clause = _CLAUSE.split(before)[-1]
    denial = _DENIED.search(clause)
    if denial and not _DOUBTED.search(clause[: denial.start()]) and not _ASKED.match(after):
        first = start - len(clause) + len(re.sub(r"\w+$", "", clause[: denial.start()]))
        return Mention(first, end, words.opposites.get(value), value)
    first_impression = _TAKEN_BACK.search(f"{clause}|{after}")
    if _DISCUSSED.match(after) or _UNTICKED.search(before) or first_impression:
        return Mention(start, end, None)
    if no := _ANSWERED_NO.match(after):  # as in {"entailment": false}
        return Mention(start, end + no.end(), words.opposites.get(value), value)
    return Mention(start, end, None if _DOUBTED.search(clause) or _ASKED.match(after) else value)


def _numbers(bounds: tuple[float, float] | None, text: str) -> list[Mention]:
    steps = [step.start(1) for step in _NUMBERED_LINE.finditer(text)]
    numbering = {start for start in steps if len(steps) > 1 or text[start] == "1"}
    every = [
        (match, Mention(*match.span(), number(match["number"])))
        for match in _NUMBER.finditer(text)
        if match.start() not in numbering
    ]
    mentions = []
    ranged = _without_lists(text, [mention for _, mention in every], _RANGE)
    for (match, _), mention in zip(every, ranged, strict=True):
        start, end, value = mention.start, mention.end, mention.value
        before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
        stands = value is None or match["of"] or _CLOSES.match(after) or _OF_A_SCALE.match(after)
        if _COUNTED.search(before) or not stands:  # as in "sentence 2" and "3 dogs"
            continue
        low, high = bounds or (-float("inf"), float(match["of"] or "inf"))
        fits = value is not None and low <= value <= high and float(match["of"] or high) == high
        denied = _DENIED.search(_CLAUSE.split(before)[-1])
        mentions.append(mention if fits and not denied else replace(mention, value=None))
    return mentions


def _without_lists(text: str, mentions: list[Mention], joint: re.Pattern[str]) -> list[Mention]:
    """The choices, as in "positive or negative", and the scale, as in "0 to 5", are no answers."""
    listed = set()
    for left, right in pairwise(mentions):
        plain = not left.everyday and right.denies is None
        if plain and left.value != right.value and joint.fullmatch(text, left.end, right.start):
            listed |= {left, right}
    return [replace(mention, value=None) if mention in listed else mention for mention in mentions]
