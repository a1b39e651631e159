"""Read a column of replies: each one's answer, and the words that it was read from."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.formats.numbers import distinct, number
from glue_core.formats.table import Cells
from glue_core.ingest.free_text import mentions, rules
from glue_core.ingest.free_text.replies import own_reply
from glue_core.ingest.free_text.words import Words, words_for
from glue_core.ingest.parts import CUT_OFF, FAILED
from glue_core.predictions import INVALID

_LABEL_KEYS = "label|prediction|class|classification|sentiment|verdict|relation(?:ship)?|result"
_NUMBER_KEYS = "(?:similarity[ _])?(?:score|rating)|similarity|label|prediction|result"
_ENTITY = re.compile(r"""[\s*"':]*+([^\n]*[^\s*"'.])""")
# The "3" that ends a reply which was cut off may have been the start of "3.5".
_OPEN_NUMBER = re.compile(r"(?<![\d.,])\d+[.,]?\Z")


@dataclass(frozen=True, eq=False)
class Extracted:
    values: NDArray[Any]  # invalid where the answer is unreadable
    raw: NDArray[Any]
    marks: NDArray[np.int32]  # where each answer starts and ends in its text; 0 and 0 if nowhere


class Answer(NamedTuple):
    value: float | str
    start: int
    end: int


Reader = Callable[[str, bool], Answer | None]  # of a reply, and whether it was cut off


def find_all(
    task: Task, cells: Cells, prompt_words: Mapping[str, int], pattern: str | None
) -> Extracted:
    """Find the answer in every reply. Replies that are alike are read once."""
    read: Reader
    missing: float | str
    dtype: type
    if task.labels:
        words = words_for(task, prompt_words)
        read = partial(_by_rules, words, mentions.of_labels(words), rules.pointers(_LABEL_KEYS))
        missing, dtype = INVALID, np.int16
    elif task.kind == "regression":
        read = partial(_by_rules, None, mentions.of_numbers(task), rules.pointers(_NUMBER_KEYS))
        missing, dtype = math.nan, float
    else:
        read = partial(_entity, rules.pointers("entity"))
        missing, dtype = "", object
    if pattern:
        read = partial(_by_pattern, re.compile(pattern), read)

    texts, rows = distinct(cells)
    answers = []
    for text in texts:
        answer = _unless_stopped(task, read, text)
        answers.append(answer if answer and answer.value != missing else Answer(missing, 0, 0))
    return Extracted(
        np.array([answer.value for answer in answers], dtype=dtype)[rows],
        np.array(texts, dtype=object)[rows],
        np.array([(answer.start, answer.end) for answer in answers], dtype=np.int32)[rows],
    )


def _unless_stopped(task: Task, read: Reader, text: str) -> Answer | None:
    """A failed request has no answer. A reply that was cut off has one only if it opens with it."""
    if text.startswith(FAILED):
        return None
    if not text.startswith(CUT_OFF):
        return read(text, False)
    if task.kind == "text":  # nothing shows that an entity's name is whole
        return None
    reply = own_reply(text.removeprefix(CUT_OFF).lstrip())
    offset = len(text) - len(text.removeprefix(CUT_OFF).lstrip())
    if not task.labels and not reply.isdecimal():
        reply = _OPEN_NUMBER.sub("", reply)
    first_sentence = rules.SENTENCE.match(reply)
    assert first_sentence is not None  # it may be empty
    answer = read(reply[: first_sentence.end() + 1], True)
    return Answer(answer.value, answer.start + offset, answer.end + offset) if answer else None


def _by_rules(
    words: Words | None,
    find_mentions: mentions.Finder,
    pointers: rules.Pointers,
    text: str,
    cut_off: bool,
) -> Answer | None:
    whole = words.classes.get(text.casefold()) if words else number(text)
    if whole is not None and not math.isnan(whole):
        return Answer(whole, 0, len(text))
    text = own_reply(text)
    final = rules.final_answer(rules.Reply(text, find_mentions(text), pointers, cut_off))
    return None if final.value is None else Answer(final.value, final.start, final.end)


def _by_pattern(pattern: re.Pattern[str], read: Reader, text: str, _: bool) -> Answer | None:
    """The last match counts: its first group that matched, or else all of it."""
    matches = list(pattern.finditer(text))
    if not matches:
        return None
    match = matches[-1]
    group = next((n for n, part in enumerate(match.groups(), 1) if part is not None), 0)
    answer = read(match[group], False)
    return Answer(answer.value, *match.span(group)) if answer else None


def _entity(pointers: rules.Pointers, text: str, _: bool) -> Answer | None:
    """Where the answer is itself a text: what is pointed at, or else a reply of one line."""
    text = own_reply(text)
    if enclosures := list(pointers.enclosure.finditer(text)):
        start, end = enclosures[-1].span(enclosures[-1].lastindex or 0)
    elif announcements := list(pointers.announcement.finditer(text)):
        start, end = announcements[-1].end(), len(text)
    elif "\n" in text.strip():
        return None
    else:
        start, end = 0, len(text)
    line = _ENTITY.match(text, start, end)
    return Answer(line[1], *line.span(1)) if line else None
