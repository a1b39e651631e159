"""The gold labels and texts on this machine: download, import and cache."""

from glue_core.corpus.cache import Holding, holding, is_hidden, load
from glue_core.corpus.download import Progress, ensure, ensure_labels, fetch
from glue_core.corpus.gold import Gold, Subset, gold, labels_stamp, scoring_gold
from glue_core.corpus.importing import import_corpus

__all__ = [
    "Gold",
    "Holding",
    "Progress",
    "Subset",
    "ensure",
    "ensure_labels",
    "fetch",
    "gold",
    "holding",
    "import_corpus",
    "is_hidden",
    "labels_stamp",
    "load",
    "scoring_gold",
]
