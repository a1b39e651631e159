"""Compute once what many tests compute alike. Each result is still the real function's."""

import hashlib
import pickle
from functools import cache, lru_cache
from importlib import import_module

from glue_core import paths
from glue_core.ingest import sentences
from glue_core.scoring import build, retagging
from glue_core.scoring.resample import is_remembering
from glue_core.store import codec
from glue_core.store import folder as run_folder


def install(set_attribute=setattr):
    """Put the memoised functions in the place of the real ones."""
    score_task = _for_saved_runs(build.score_task)
    for module in (build, retagging):
        set_attribute(module, "score_task", score_task)
    set_attribute(run_folder, "_stored_card", _for_built_in_runs(run_folder._stored_card))
    set_attribute(codec, "encode_draws", _by_content(codec.encode_draws))
    gold = import_module("glue_core.datasets.gold")  # a function hides the module's name
    set_attribute(gold, "_gold", _for_shipped_tasks(gold._gold))
    for name in ("squash", "_words"):  # every reading applies these to every example
        set_attribute(sentences, name, lru_cache(maxsize=2**18)(getattr(sentences, name)))


def _digest(value):
    return hashlib.sha256(pickle.dumps(value)).digest()


def _by_content(function):
    """Call a function of one argument once for equal arguments, which need not be hashable."""
    results = {}

    def memoised(value):
        if (key := _digest(value)) not in results:
            results[key] = function(value)
        return results[key]

    return memoised


def _for_shipped_tasks(load_gold):
    """Index the categories of a task that comes with Glueboard once, and not for each home."""

    def memoised(task, split, stamp, hidden, cache_key):
        _home, *tag_stamps = cache_key
        if task.in_repository and not any(tag_set.files for tag_set in task.tag_sets.values()):
            cache_key = tuple(tag_stamps)
        return load_gold(task, split, stamp, hidden, cache_key)

    return memoised


def _for_saved_runs(score_task):
    """Bootstrap a saved run's task once for the same labels, categories and answers."""
    results = {}

    def memoised(task, gold, answers, *draws, shared=False, progress=None):
        if not shared or len(answers.values) >= build.SLOW_ROWS:  # those report their progress
            return score_task(task, gold, answers, *draws, shared=shared, progress=progress)
        key = (task, _digest((gold, answers.values, answers.rows)), draws, is_remembering())
        if key not in results:
            results[key] = pickle.dumps(score_task(task, gold, answers, *draws, shared=True))
        return pickle.loads(results[key])  # a copy, which its caller may change

    return memoised


def _for_built_in_runs(read_card):
    """Parse a built-in scorecard once, as a server does, and not again for each test's home."""
    read_once, shipped = cache(read_card), paths.resources() / "data" / "runs"
    return lambda folder: (read_once if folder.is_relative_to(shipped) else read_card)(folder)
