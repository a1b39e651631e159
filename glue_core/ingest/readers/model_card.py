"""Read the scores in the README.md that Trainer writes, and its table of evaluations."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats.table import NotResultsError
from glue_core.ingest.history import Evaluation, Log, Source
from glue_core.ingest.naming import is_other_data, tasks_in
from glue_core.ingest.parts import Scores
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.readers.results import scores_in
from glue_core.ingest.readers.score_keys import examples_named, key_of, parse_key, sections
from glue_core.ingest.readers.trainer_state import scores_of_log
from glue_core.text import squash
from glue_core.vocabulary import LOCAL_DATA_WORDS

_MAX_FRONT_MATTER = 100_000  # characters; PyYAML reads about that many a second
_FRONT_MATTER = re.compile(r"\s*--- *\n(.*?)\n--- *$", re.DOTALL | re.MULTILINE)
_SUMMARY = re.compile(r"results on the evaluation set: *\n+((?:- .*\n?)+)")
_TABLE = re.compile(r"^\| *Training Loss *\|.*\n(?:\|.*\n?)+", re.MULTILINE)
_LAST_SECTION = "A model card has the last evaluation, which for run_glue.py is the second section."


def read(file: OpenFile, benchmark: Benchmark) -> list[Scores] | None:
    """Read a card's scores. None unless the text opens as a model card does."""
    name, text = file.name, file.decoded[0]
    front = _FRONT_MATTER.match(text)
    if not front or not re.search(r"(?m)^model-index:", front[1]):
        return None
    models = _objects(_parsed(name, front[1]).get("model-index"))
    results = [result for model in models for result in _objects(model.get("results"))]
    if not any(result.get("metrics") for result in results):  # Trainer did not know the dataset
        summary = _SUMMARY.search(text)
        lines = (line[2:].rpartition(":") for line in summary[1].splitlines()) if summary else ()
        results = [{"metrics": [{"type": key, "value": value} for key, _, value in lines]}]
    by_task: dict[object, Scores] = {}
    for scores in (scores for result in results for scores in _scores(name, result, benchmark)):
        by_task.setdefault((scores.task, scores.split), scores)
    if not by_task:
        raise NotResultsError(
            f"{name} is a model card without scores on a {benchmark.name} task. Give the run's "
            "eval_results.json or trainer_state.json instead."
        )
    # The table does not say which dataset it is for.
    log = Log(Source.CARD, _evaluations(name, text, benchmark) if len(by_task) == 1 else ())
    return [replace(scores, format="model card", log=log) for scores in by_task.values()]


def _parsed(name: str, front: str) -> Mapping[str, Any]:
    import yaml  # few uploads have a model card, so `score` starts without it

    advice = "Correct it, or give the run's eval_results.json instead."
    if len(front) > _MAX_FRONT_MATTER:
        raise NotResultsError(f"{name} has too much metadata for a model card of one run. {advice}")
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(front)):
            # A few lines of them can stand for billions of items.
            raise InputError(
                f"{name}: its metadata has YAML aliases (*name). Write them out.", code="bad_yaml"
            )
        document = yaml.load(front, yaml.BaseLoader)  # every value stays text
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 2}" if mark else name
        raise InputError(
            f"{place}: the model card's metadata is not valid YAML. {advice}", code="bad_yaml"
        ) from error
    return document if isinstance(document, dict) else {}


def _objects(items: object) -> list[Mapping[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _scores(name: str, result: Mapping[str, Any], benchmark: Benchmark) -> Iterator[Scores]:
    dataset = result["dataset"] if isinstance(result.get("dataset"), dict) else {}
    names = [str(dataset.get(key, "")) for key in ("config", "args", "name", "type")]
    tasks = next(filter(None, (tasks_in(text, benchmark) for text in names)), ())
    is_unnamed = squash(names[-1].rpartition("/")[2]) in (*LOCAL_DATA_WORDS, squash(benchmark.key))
    is_ours = len({task.unit for task in tasks}) == 1 or (is_unnamed and not tasks)
    if not is_ours or any(is_other_data(text, benchmark) for text in names):
        return
    # Some releases write the training split here, though the scores are the evaluation's.
    split = examples_named(re.sub(r"\[.*|^train.*", "", str(dataset.get("split", ""))), benchmark)
    task = key_of(tasks) if tasks else None
    # run_glue.py names its dataset so, and names the first section's split whatever it scored.
    of_run_glue = names[2] == f"{benchmark.name} {str(task).upper()}"
    if split and split.task and sections(benchmark, task) and not of_run_glue:
        task = split.task
    flat: dict[str, Any] = {}
    for metric in _objects(result.get("metrics")):
        keys = (str(metric.get(key)) for key in ("name", "type"))
        if key := next((key for key in keys if parse_key(key, benchmark)), None):
            flat.setdefault(key, metric.get("value", ""))
    for scores in scores_in(name, flat, benchmark):
        yield replace(
            scores,
            task=scores.task or task,
            split=scores.split or (split.split if split else None),
            section_doubt="" if scores.task else _LAST_SECTION,
        )


def _evaluations(name: str, text: str, benchmark: Benchmark) -> tuple[Evaluation, ...]:
    """The table's rows are the entries of Trainer's log, under other headings."""
    table = _TABLE.search(text)
    lines = table[0].splitlines() if table else [""]
    header, *rows = ([cell.strip() for cell in line.split("|")] for line in lines)
    keys = [word.lower() if word in ("Epoch", "Step") else f"eval {word}" for word in header]
    entries = [dict(zip(keys, cells, strict=False)) for cells in rows[1:]]
    logs = scores_of_log(name, "", entries, benchmark, Log(Source.CARD, ()))
    return next((scores.log.evaluations for scores in logs if scores.log and not scores.task), ())
