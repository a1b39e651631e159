"""The usual headings of ids and answers, by which a header row is known."""

import re

# Headings, without case or punctuation. Those of ids are listed from the most trusted down.
ID_HEADINGS = (
    *("idxanswer", "idxquery", "idx", "index", "customid", "id", "uid", "uids", "ids", "guid"),
    *("docid", "exampleid", "sampleid", "rowid", "row", "unnamed0"),
)
ANSWER_HEADINGS = frozenset({"label", "labels", "class", "output", "answer", "response"})


def is_heading(word: str) -> bool:
    """Whether a squashed cell is one of the usual headings of ids or answers."""
    known = word in ID_HEADINGS or word in ANSWER_HEADINGS
    return known or bool(re.fullmatch(r"y?pred(s|icted|ictions?)?(label|class|score)?", word))
