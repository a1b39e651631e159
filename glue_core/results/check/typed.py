"""Read the dev scores that are typed for a check, such as `cola=53` or `mrpc_f1=0.892`."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, unknown
from glue_core.formats.numbers import number
from glue_core.ingest import Submission
from glue_core.ingest.readers.score_keys import parse_key
from glue_core.metrics import METRICS
from glue_core.notices import notice
from glue_core.results.lookup import all_entries
from glue_core.store import with_seeds
from glue_core.submissions import Results
from glue_core.text import listed

OUT_OF_ONE = "read_as_out_of_one"
_BETWEEN_SCORES = re.compile(r"[,;\s]+(?=[^\s,;=]+=)")


def from_words(words: Sequence[str], benchmark: Benchmark) -> Results:
    """Read a command's words: `TASK=SCORE` items, or else one name or some paths."""
    if len(words) == 1 and not _is_one_or_more_scores(words[0], benchmark):
        return words[0]
    if all(map(_exists, words)):
        return list(words)
    scores: dict[str, str] = {}
    for item in (item for word in words for item in _BETWEEN_SCORES.split(word.strip(" ,;"))):
        task, is_pair, score = item.partition("=")
        if not is_pair or task in scores:
            problem = "is given twice" if is_pair else "is not TASK=SCORE"
            raise _bad_score(f"'{task}' {problem}. Write scores like cola=53 rte=62.")
        scores[task] = score
    return scores


def is_scores(what: Results) -> bool:
    """Tell a mapping from tasks to scores from one to predictions, or to their paths."""
    if not (isinstance(what, Mapping) and what):
        return False
    return all(
        isinstance(v, Real) or (isinstance(v, str) and not _exists(v)) for v in what.values()
    )


def read(scores: Mapping[Any, Any], benchmark: Benchmark) -> Submission:
    """Read scores out of 100, or out of 1 if none is larger. One without a metric is unnamed."""
    values = {str(key): _number(str(key), str(text)) for key, text in scores.items()}
    out_of_one = all(abs(value) <= 1 for value in values.values())
    reported: dict[str, dict[str, float]] = {}
    unnamed: dict[str, float] = {}
    for key, value in values.items():
        is_percent = "%" in str(scores.get(key, ""))
        if 0 < abs(value) <= 1 and not (out_of_one or is_percent):
            raise _bad_score(
                f"{key}={value:g} may be out of 1, but other scores are out of 100. Write it as "
                f"{100 * value:g}, or as {value:g}% if it really is that low."
            )
        score = round(100 * value, 10) if out_of_one and not is_percent else value
        task, metric = _task_and_metric(key, benchmark)
        lowest = METRICS[metric or task.metrics[0]].lowest
        if not lowest <= score <= 100:
            raise _bad_score(f"{key}={value:g} is not a possible score: give {lowest:g} to 100.")
        scores_of_task = reported.setdefault(task.key, {})
        if metric in scores_of_task or task.unit in unnamed or (scores_of_task and not metric):
            raise _bad_score(f"{task.name} is given twice. Give it once, or name both metrics.")
        if metric:
            scores_of_task[metric] = score
        else:
            unnamed[task.unit] = score
    named = {key: metrics for key, metrics in reported.items() if metrics}
    scaled = notice(
        "The scores were read as out of 1, so 0.9 is 90. If one is out of 100, write it as 0.9%.",
        code=OUT_OF_ONE,
    )
    return Submission(
        "dev", reported=named, unnamed=unnamed, notices=(scaled,) if out_of_one else ()
    )


def _task_and_metric(key: str, benchmark: Benchmark) -> tuple[Task, str | None]:
    """Read a task's name, perhaps with a metric. The bare name of MNLI is its first section."""
    parsed = None if benchmark.named(key) else parse_key(key, benchmark)
    task = benchmark.task(parsed.task if parsed and parsed.task else key)
    if not (task.in_score and task.has("dev")):
        raise unknown("scored task", key, benchmark.scored)
    if parsed is None:
        return task, task.metrics[0] if len(task.metrics) == 1 else None
    if parsed.metric not in task.metrics or parsed.split == "test":
        metrics = listed(f"{task.key}_{metric}" for metric in task.metrics)
        raise _bad_score(f"'{key}' is no dev score of {task.name}, which has {metrics}.")
    return task, parsed.metric


def _number(key: str, text: str) -> float:
    value = number(text.strip().removesuffix("%"))
    if text.strip().casefold() == "nan":
        raise _bad_score(
            f"The score of {key} is nan, as a correlation is when a model gives every example the "
            "same answer. If that is so, give 0."
        )
    if math.isnan(value):
        raise _bad_score(f"The score of {key} is '{text}'. Give one number, such as 62.6.")
    return value


def _is_one_or_more_scores(word: str, benchmark: Benchmark) -> bool:
    """A name or a path may have `=` too, as in `LoRA r=8`."""
    if "=" not in word or _exists(word) or " " in word.partition("=")[0].strip():
        return False
    return word not in with_seeds(all_entries(benchmark))


def _bad_score(problem: str) -> InputError:
    return InputError(problem, code="bad_score")


def _exists(word: str) -> bool:
    return os.path.exists(word)  # noqa: PTH110 - Path raises on a name too long for a file
