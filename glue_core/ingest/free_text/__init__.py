"""Find the label, or the number, in an answer that a language model wrote."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.table import Cells, quoted
from glue_core.ingest.free_text.words import check_answers, own_words

if TYPE_CHECKING:
    from glue_core.ingest.free_text.finding import Extracted

__all__ = ["check_answers", "check_pattern", "extract", "own_words"]


def extract(
    task: Task, cells: Cells, prompt_words: Mapping[str, int], pattern: str | None = None
) -> "Extracted":
    """Find the answer in each reply.

    `prompt_words` are a prompt's own words for the classes. A `pattern` replaces the rules.
    """
    # Its many patterns take as long to compile as a file of plain labels takes to score.
    from glue_core.ingest.free_text.finding import find_all

    return find_all(task, cells, prompt_words, pattern)


def check_pattern(pattern: str) -> None:
    """Refuse a pattern that is no regular expression."""
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(
            f"The pattern {quoted(pattern)} is not a valid regular expression: {error}. Put the "
            r"label in a group, as in 'Answer: (\w+)'.",
            code="invalid_pattern",
        ) from error
