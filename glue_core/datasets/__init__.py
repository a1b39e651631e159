"""Download, import and cache the benchmarks' examples, labels and categories."""

from glue_core.datasets.cache import holding, is_hidden, load, version
from glue_core.datasets.download import (
    Progress,
    as_text,
    ensure,
    ensure_labels,
    ensure_tags,
    fetch,
    fetch_tags,
    fetch_with_tags,
)
from glue_core.datasets.gold import Gold, gold, labels_stamp, scoring_gold
from glue_core.datasets.importing import import_corpus
from glue_core.datasets.tags import tag_stamps

__all__ = [
    "Gold",
    "Progress",
    "as_text",
    "ensure",
    "ensure_labels",
    "ensure_tags",
    "fetch",
    "fetch_tags",
    "fetch_with_tags",
    "gold",
    "holding",
    "import_corpus",
    "is_hidden",
    "labels_stamp",
    "load",
    "scoring_gold",
    "tag_stamps",
    "version",
]
