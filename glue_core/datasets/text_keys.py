"""Match a published file's rows to a split's examples by their texts."""

import pandas as pd

from glue_core.benchmark import Task
from glue_core.datasets import cache

KEY = "texts"  # in a saved tag set that is matched by its texts, the column of `text_keys`


def text_keys(texts: pd.DataFrame) -> list[str]:
    """Reduce rows to lower-case ASCII letters and digits: copies of a corpus differ in the rest."""
    unwanted = bytes(set(range(128)) - set(b"abcdefghijklmnopqrstuvwxyz0123456789\t"))
    rows = map("\t".join, zip(*(texts[column].tolist() for column in texts), strict=True))
    return [
        row.encode("ascii", "ignore").lower().translate(None, unwanted).decode() for row in rows
    ]


def by_texts(task: Task, split: str, saved: pd.DataFrame) -> pd.DataFrame:
    """Align saved rows with the examples. Of two with the same text, the first has the row."""
    keys = pd.Series(text_keys(cache.load(task, split)[list(task.inputs)]))
    return saved.set_index(KEY).reindex(keys.mask(keys.duplicated()))
