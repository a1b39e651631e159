"""Runs on disk, published scores, and the entries that both make on a board."""

from glue_core.store.catalogue import catalogue, find_run
from glue_core.store.entries import board_keys, entries, with_seeds
from glue_core.store.entry import NO_PREDICTIONS, Entry, entry_of
from glue_core.store.folder import Run
from glue_core.store.published import BOARDS
from glue_core.store.record import ModelInfo, RunInfo, describe
from glue_core.store.writing import (
    check_extension,
    check_name,
    extend,
    free_name,
    remove,
    restore,
    save,
    twins,
    update,
)

__all__ = [
    "BOARDS",
    "NO_PREDICTIONS",
    "Entry",
    "ModelInfo",
    "Run",
    "RunInfo",
    "board_keys",
    "catalogue",
    "check_extension",
    "check_name",
    "describe",
    "entries",
    "entry_of",
    "extend",
    "find_run",
    "free_name",
    "remove",
    "restore",
    "save",
    "twins",
    "update",
    "with_seeds",
]
