"""What the key of a score says, as in `eval_accuracy_mm`, `acc_mnli` or `dev.rte.acc`."""

import re
from functools import lru_cache
from typing import NamedTuple

from glue_core.benchmark import Benchmark, Task
from glue_core.metrics import metric_words
from glue_core.vocabulary import CAP_WORDS, COUNT_WORDS, SPLIT_WORDS, TRAINER_SPLIT_WORDS

# These stand in for a metric where a key counts the examples, or limits them.
COUNT, CAP = "count", "cap"

_SPLITS = SPLIT_WORDS | TRAINER_SPLIT_WORDS
_SECTIONS = {"m": 0, "match": 0, "matched": 0, "mm": 1, "mismatch": 1, "mismatched": 1}
_WRAPPERS = ("metrics", "results", "scores", "tasks")


class Key(NamedTuple):
    """What a key says."""

    metric: str | None = None
    task: str | None = None  # its key, or its unit's if that has several sections
    split: str | None = None
    section: int | None = None
    strange: int = 0  # how many of the names above it mean nothing here


@lru_cache(maxsize=4096)  # a log repeats its keys at every evaluation
def parse_key(path: str, benchmark: Benchmark) -> Key | None:
    """Parse a key, if it is surely a metric on dev or test. Dots and slashes part nested names."""
    parts = [_part(text, benchmark) for text in re.split(r"[./]", path.removesuffix(",none"))]
    if not (parts[-1] and parts[-1].metric):
        return None
    known = [part for part in parts if part]
    metric = next(part.metric for part in known if part.metric)
    if parts[-1].metric in (COUNT, CAP):  # as in `accuracy.total`
        metric = parts[-1].metric
    task = next((part.task for part in known if part.task), None)
    section = next((part.section for part in known if part.section is not None), None)
    split = _one_split({part.split for part in known})
    if split == "train" or (len(known) < len(parts) and not task):
        return None
    if section is not None:
        pair = sections(benchmark, task)
        if not pair or metric not in (COUNT, *pair[section].metrics):
            return None
        task = pair[section].key
    return Key(metric, task, split, section, len(parts) - len(known))


def examples_named(name: str, benchmark: Benchmark) -> Key | None:
    """Read the task, section and split in a name such as `validation_matched`."""
    return parse_key(f"{name[:200]}_samples", benchmark)


def sections(benchmark: Benchmark, task: str | None) -> tuple[Task, ...]:
    """Return the two sections of that task, or of the task that has two. Else none."""
    units = {named.unit for named in benchmark.named(task)} if task else benchmark.scored
    return next((benchmark.scored[u] for u in units if len(benchmark.scored.get(u, ())) == 2), ())


def _part(text: str, benchmark: Benchmark) -> Key | None:
    """One name, if every word of it is understood."""
    if tasks := benchmark.named(text):
        return Key(task=key_of(tasks))
    if text in _WRAPPERS:
        return Key()
    every = re.findall(r"[^\W_]+", text.casefold()) if len(text) <= 80 else []
    split = _one_split({_SPLITS.get(word) for word in every})
    words = [word for word in every if word not in _SPLITS]
    metrics = metric_words() | dict.fromkeys(COUNT_WORDS, COUNT) | dict.fromkeys(CAP_WORDS, CAP)
    for length in range(min(len(words), 3), -1, -1):
        for start in range(len(words) - length + 1):
            metric = metrics.get("".join(words[start : start + length]))
            rest = [*words[:start], *words[start + length :]]
            if every and (metric or not length) and (whose := _whose(rest, benchmark)):
                return whose._replace(metric=metric, split=split)
    return None


def _whose(words: list[str], benchmark: Benchmark) -> Key | None:
    if not words:
        return Key()
    if tasks := benchmark.named("".join(words)):
        return Key(task=key_of(tasks))
    named = {_SECTIONS[word] for word in words if word in _SECTIONS}
    rest = "".join(word for word in words if word not in _SECTIONS)
    if len(named) != 1 or (rest and not benchmark.named(rest)):
        return None
    return Key(task=key_of(benchmark.named(rest)) if rest else None, section=named.pop())


def key_of(tasks: tuple[Task, ...]) -> str:
    """Return a task's key, or its unit's for several sections."""
    return tasks[0].unit if len(tasks) > 1 else tasks[0].key


def _one_split(named: set[str | None]) -> str | None:
    """Trainer puts `eval` before everything, as in `eval_test_accuracy`, so dev comes last."""
    return next((split for split in ("train", "test", "dev") if split in named), None)
