"""Read the evaluations in Trainer's trainer_state.json, or in the log that `track` writes."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats.nested import flatten
from glue_core.formats.table import NotResultsError
from glue_core.ingest.history import Evaluation, Log, Source
from glue_core.ingest.parts import Scores
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.readers.results import finite, is_percent, scaled, unscaled_scores


def read(file: OpenFile, benchmark: Benchmark) -> list[Scores] | None:
    """Read a log for each set of examples that was evaluated."""
    state = file.document
    if not isinstance(state.get("log_history"), list):
        return None
    source = Source.TRACK if state.get("saved_by") == "glueboard" else Source.STATE
    log = Log(source, (), _best_step(state), _moment(state.get("epoch"), state.get("global_step")))
    if scores := scores_of_log(file.name, "training log", state["log_history"], benchmark, log):
        return scores
    raise NotResultsError(
        f"{file.name} has no evaluation on dev with a {benchmark.name} metric. To get some, set "
        "eval_strategy in TrainingArguments, and call glue_core.track(trainer, TASK) before "
        "training."
    )


def scores_of_log(
    file: str, form: str, entries: Sequence[Any], benchmark: Benchmark, log: Log
) -> list[Scores]:
    """Fill in a log from entries like those of Trainer's `log_history`. Test is never read."""
    # By task and number of examples: each evaluation, and whether it came after the training.
    found: dict[tuple[str | None, int | None], list[tuple[Evaluation, bool]]] = defaultdict(list)
    last_step = None
    for n, entry in enumerate(entries, 1):
        place = f"{file}, item {n} of log_history"
        if not isinstance(entry, dict):
            problem = f"{place} is not an object. Save the log with trainer.save_state()."
            raise InputError(problem, code="damaged_file")
        if "learning_rate" in entry and not any("eval" in key for key in entry):
            continue  # most of a long log is the training loss
        moment = _moment(entry.get("epoch"), entry.get("step"))
        last_step = moment.step if "train_runtime" in entry else last_step
        is_after = moment.position is None or (last_step is not None and moment.step == last_step)
        for scores in unscaled_scores(place, next(flatten(entry, ())), benchmark):
            if scores.split == "dev":
                evaluation = replace(moment, metrics=scores.metrics)
                found[scores.task, scores.rows].append((evaluation, is_after))
    logs = []
    for (task, rows), evaluations in found.items():
        percent = is_percent(
            v for evaluation, _ in evaluations for v in evaluation.metrics.values()
        )
        during: dict[float, Evaluation] = {}
        for evaluation, is_after in evaluations:
            metrics = scaled(f"{file}, {evaluation.when}", evaluation.metrics, percent=percent)
            # After the training, Trainer may have gone back to its best checkpoint.
            if not is_after and evaluation.position is not None:
                during[evaluation.position] = replace(evaluation, metrics=metrics)
        whole = replace(log, evaluations=tuple(during[position] for position in sorted(during)))
        logs.append(Scores(file, form, metrics, task, "dev", rows, log=whole))
    return logs


def _moment(epoch: object, step: object) -> Evaluation:
    steps = finite(step)
    return Evaluation({}, finite(epoch), None if steps is None else math.floor(steps))


def _best_step(state: Mapping[str, Any]) -> int | None:
    """Older releases have only the checkpoint's folder."""
    folder = re.search(r"checkpoint-([0-9]{1,15})[/\\]?$", str(state.get("best_model_checkpoint")))
    return _moment(None, state.get("best_global_step") or (folder and folder[1])).step
