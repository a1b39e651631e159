"""Check one task's self-reported scores against its split."""

import math
from dataclasses import replace

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.ingest.history import Evaluation, best_of
from glue_core.ingest.naming import says_training
from glue_core.ingest.outcomes import Result
from glue_core.ingest.parts import Scores
from glue_core.ingest.records import Reading
from glue_core.ingest.rules import Ask
from glue_core.ingest.sources import Source
from glue_core.notices import fix, notice
from glue_core.text import listed
from glue_core.vocabulary import SPLITS


def check_finished_and_not_training(source: Source) -> None:
    """Refuse the scores of a run that crashed, and those on the training data."""
    scores = source.part
    if not isinstance(scores, Scores):
        return
    if scores.unfinished:
        raise InputError(
            f"{scores.file} is from a run that did not finish: {scores.unfinished}. Give the "
            "results of a finished run.",
            code="run_unfinished",
        )
    is_training = scores.split == "train" or (not scores.split and says_training(scores.file))
    has_users_split = source.own_options.split or (source.explicit and source.options.split)
    if is_training and not has_users_split:
        raise Ask(
            f"{scores.file} seems to have scores on the training data, which are not ranked.",
            fix("If they are on dev, give the file alone and", split="dev"),
            code="training_scores",
            question="Which split are these scores for?",
            choices={name: name for name in SPLITS},
        )


def read_scores(
    source: Source, task: Task, split: str, evaluation: Evaluation | None = None
) -> Result:
    """Check a source's scores, or those of one `evaluation` in its log.

    No metric is taken for another.
    """
    scores, options = source.part, source.options
    assert isinstance(scores, Scores)
    has_diverged = all(map(math.isnan, scores.metrics.values()))
    if scores.log and has_diverged and options.epoch == "best":  # an earlier epoch may count
        evaluation = evaluation or best_of({task: scores.log.evaluations}).get(task)
    if evaluation:
        scores = replace(scores, metrics=evaluation.metrics)
    rows = _examples_scored(scores, task, split)
    size, floor = task.split(split).rows, task.split(split).floor
    known = {metric: value for metric, value in scores.metrics.items() if not math.isnan(value)}
    if len(task.labels) > 2 and "macro_f1" in known and "macro_f1" not in task.metrics:
        known["f1"] = known.pop("macro_f1")  # with more than two classes, they are one metric
    remarks = {}
    if not known and not options.keep_invalid:
        raise Ask(
            f"{scores.file}: the scores are undefined (NaN). This happens to a correlation when "
            "all predictions are the same. Check the training run.",
            fix("Or, to count them as 0,", keep_invalid=True),
            code="undefined_scores",
            question="Count the undefined scores as 0?",
            choices={"Yes": True},
        )
    if not known:
        known = dict.fromkeys(scores.metrics, 0.0)
        remarks["undefined_scores"] = "The scores are undefined (NaN), and count as 0."
    own = {metric: known[metric] for metric in task.metrics if metric in known}
    names = listed(map(task.metric_name, own or known))
    if lacking := [task.metric_name(metric) for metric in task.metrics if metric not in own]:
        remarks["metric_missing"] = (
            f"The file reports {names} but no {listed(lacking)}, so {task.name} has no score. One "
            "metric cannot replace another."
        )
    if rows < size:
        remarks["partial_scores"] = (
            f"The file reports scores on {rows:,} of {size:,} examples. This is a partial score, "
            "so it is not ranked."
        )
    elif own and all(abs(value - floor.get(m, math.inf)) < 0.006 for m, value in own.items()):
        remarks["majority_scores"] = (
            "These are the scores of a model that always predicts the majority class. Check that "
            "the training did not collapse."
        )
    notices = (*scores.notices, *(notice(text, code=code) for code, text in remarks.items()))
    how = f"self-reported {names}"
    reading = Reading(scores.file, task.key, split, rows, how, reported=True, notices=notices)
    return Result(source, task, reading, reported=own or known)


def _examples_scored(scores: Scores, task: Task, split: str) -> int:
    if not task.has(split):
        raise InputError(f"{scores.file}: {task.name} has no {split} split.", code="no_such_split")
    size = task.split(split).rows
    rows = min(scores.cap or size, size) if scores.rows is None else scores.rows
    is_unknown = scores.limited and scores.rows is None and not scores.cap
    if is_unknown or not 0 < rows <= size:
        count = "some" if is_unknown else f"{rows:,}"
        raise InputError(
            f"{scores.file} has scores for {count} examples; {task.name} {split} has {size:,}. "
            "Evaluate on the whole split, or give predictions with ids to score a subset.",
            code="wrong_size",
        )
    return rows
