"""Runs on disk, published scores, and the entries that both make on a board."""

from glue_core.store.catalogue import catalogue, find_run, twins
from glue_core.store.entries import board_keys, entries, with_baselines, with_seeds
from glue_core.store.entry import NO_PREDICTIONS, Entry, entry_of
from glue_core.store.folder import Run
from glue_core.store.names import free_name
from glue_core.store.published import BOARDS
from glue_core.store.record import ModelInfo, RunInfo, describe
from glue_core.store.transaction import Transaction, changing

__all__ = [
    "BOARDS",
    "NO_PREDICTIONS",
    "Entry",
    "ModelInfo",
    "Run",
    "RunInfo",
    "Transaction",
    "board_keys",
    "catalogue",
    "changing",
    "describe",
    "entries",
    "entry_of",
    "find_run",
    "free_name",
    "twins",
    "with_baselines",
    "with_seeds",
]
