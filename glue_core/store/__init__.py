"""Runs on disk, published figures, and the entries that both make on a board."""

from glue_core.store.catalogue import Catalogue, catalogue, find_run
from glue_core.store.entries import BOARDS, Entry, board_keys, entries, entry_of, find_entry
from glue_core.store.folder import Run, loose_run
from glue_core.store.record import Origin, RunInfo, describe
from glue_core.store.writing import check_name, extend, free_name, remove, save, twins, update

__all__ = [
    "BOARDS",
    "Catalogue",
    "Entry",
    "Origin",
    "Run",
    "RunInfo",
    "board_keys",
    "catalogue",
    "check_name",
    "describe",
    "entries",
    "entry_of",
    "extend",
    "find_entry",
    "find_run",
    "free_name",
    "loose_run",
    "remove",
    "save",
    "twins",
    "update",
]
