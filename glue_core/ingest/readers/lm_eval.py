"""Read lm-evaluation-harness's results, and its samples in the 2023 form or the current one.

A record has no prediction. It has a log-likelihood for each of the prompt's choices, or the text
that the model generated, and a target in the prompt's own terms.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.json_text import check_objects
from glue_core.formats.nested import flatten
from glue_core.formats.numbers import number
from glue_core.formats.table import NotResultsError, cells_of, quoted, tabulate
from glue_core.ingest.naming import tasks_in
from glue_core.ingest.parts import ANSWER, ID, LM_EVAL, REPLY, TARGET, VERDICT, Records, Scores
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.readers.results import scores_in
from glue_core.text import first_few, squash
from glue_core.vocabulary import LOCAL_DATA_WORDS

_FILE = re.compile(r"(?:samples_)?_*(?P<task>.*?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+))?")
_VERDICTS = ("acc", "exact_match", "em", "acc_norm", "mcc", "f1")
_NEEDED = ("doc_id", "doc", "target", "filtered_resps", "filter", "acc_mutual_info", *_VERDICTS)


@dataclass(frozen=True)
class _Sample:
    line: int
    record: Mapping[str, Any]
    doc: Mapping[str, Any]
    replies: list[Any]  # a log-likelihood for each choice, or one text


def read_samples(file: OpenFile, benchmark: Benchmark) -> list[Records] | None:
    """Read the answers under each filter, since the harness logs every example once for each."""
    items = file.rows_with("filtered_resps")
    if items is None:
        return None
    check_objects(file.name, items.values, items.unit, items.lines)
    by_filter: dict[str, list[_Sample]] = {}
    for line, record in zip(items.lines, items.values, strict=True):
        samples = by_filter.setdefault(str(record.get("filter", "none")), [])
        samples.append(_sample(file.name, items.unit, line, record))
        if len(samples[-1].replies) != len(samples[0].replies):
            raise _malformed(file.name, items.unit, line)
    return [_records(file.name, items.unit, key, samples) for key, samples in by_filter.items()]


def read_results(file: OpenFile, benchmark: Benchmark) -> list[Scores] | None:
    """Read the scores of each task and filter, with the model and the shots."""
    results = file.document.get("results")
    if not (isinstance(results, dict) and all(isinstance(v, dict) for v in results.values())):
        return None
    has_filters = any("," in key for result in results.values() for key in result)
    if not (has_filters or file.document.keys() & {"versions", "configs", "n-shot", "n-samples"}):
        return None  # anyone may keep scores under `results`
    details = next(flatten(file.document, ()))
    ours = [name for name in results if _is_our_task(name, details, benchmark)]
    scores = [
        s for name in ours for s in _scores(file.name, name, results[name], details, benchmark)
    ]
    if not scores:
        raise NotResultsError(
            f"{file.name} has no scores on a {benchmark.name} task, but on other data: "
            f"{first_few(map(quoted, results))}.",
            code="other_data_set",
        )
    return scores


def name_parts(file: str) -> tuple[str, str]:
    """Return the harness's name for the task, and the time of the run if the file's name has it."""
    found = _FILE.fullmatch(PurePosixPath(file).stem)
    return (found["task"], found["time"] or "") if found else ("", "")


def without_prompts(line: bytes) -> bytes:
    """Keep of a line of samples only what is read from it. Any other line is left as it is."""
    try:
        record = json.loads(line)
        slim = {key: record[key] for key in _NEEDED if key in record}
        if isinstance(record["filtered_resps"][0], str):
            slim["resps"] = record.get("resps")
        slim["arguments"] = [["", word] for word in _choices(record)]
        return json.dumps(slim, separators=(",", ":")).encode() + b"\n"
    except (ValueError, LookupError, TypeError, RecursionError):
        return line


def _is_our_task(name: str, details: Mapping[str, Any], benchmark: Benchmark) -> bool:
    """A name such as `sst2_p3` is ours, unless its size or its dataset is another."""
    if benchmark.named(name):
        return True
    tasks, size = tasks_in(name, benchmark), details.get(f"n-samples.{name}.original")
    if size and all(split.rows != size for task in tasks for split in task.splits.values()):
        return False
    dataset = PurePosixPath(str(details.get(f"configs.{name}.dataset_path") or "")).name
    is_ours = squash(dataset) in (*LOCAL_DATA_WORDS, "glue", "superglue", "multinli")
    return bool(tasks) and (is_ours or bool(benchmark.named(dataset)))


def _scores(
    file: str,
    name: str,
    result: Mapping[str, Any],
    details: Mapping[str, Any],
    benchmark: Benchmark,
) -> Iterator[Scores]:
    said = {"model": details.get("model_name"), "shots": details.get(f"n-shot.{name}")}
    about = {k: v for k, v in said.items() if isinstance(v, str | int) and v != ""}
    size = details.get(f"n-samples.{name}.effective") or result.get("sample_len")
    by_filter: dict[str, dict[str, Any]] = {}
    for key, value in result.items():
        metric, _, filter_ = key.partition(",")
        if metric == "exact_match" and tasks_in(name, benchmark)[0].labels:
            metric = "acc"
        by_filter.setdefault(filter_ or "none", {"samples": size})[metric] = value
    for filter_, flat in by_filter.items():
        for scores in scores_in(f"{file}, task {quoted(name)}", flat, benchmark):
            yield replace(
                scores,
                file=file,
                format=f"{LM_EVAL} results",
                limited=bool(details.get("config.limit")),
                task_name=name,
                filter=filter_,
                about=about,
            )


def _sample(name: str, unit: str, line: int, record: Mapping[str, Any]) -> _Sample:
    doc = record["doc"] if isinstance(record.get("doc"), dict) else {}
    if isinstance(doc.get("idx"), dict):
        raise InputError(
            f"{name}: {LM_EVAL}'s samples for this task cannot be matched to its examples. Save "
            "one prediction per row, with the example's index.",
            code="unsupported_task",
        )
    if not (isinstance(replies := record.get("filtered_resps"), list) and replies):
        raise _malformed(name, unit, line)
    if "acc_mutual_info" in record:  # each choice is asked for again, without the prompt
        replies = replies[: len(replies) // 2]
    return _Sample(line, record, doc, [_first(reply) for reply in replies])


def _malformed(name: str, unit: str, line: int) -> InputError:
    return InputError(
        f"{name}, {unit} {line}: 'filtered_resps' does not have one response for each choice. "
        f"Give the file exactly as {LM_EVAL} wrote it with --log_samples.",
        code="damaged_file",
    )


def _records(name: str, unit: str, filter_: str, samples: Sequence[_Sample]) -> Records:
    first = samples[0]
    texts = [field for field, value in first.doc.items() if isinstance(value, str)]
    limits.check_shape(name, len(samples), len(first.replies) + len(texts))
    has_ids = all("idx" in sample.doc for sample in samples)
    columns = {ID: [s.doc["idx"] if has_ids else s.record.get("doc_id") for s in samples]}
    inputs = (field for field in texts if " " in first.doc[field].strip())
    columns |= {f"doc {field}": [sample.doc.get(field) for sample in samples] for field in inputs}
    columns |= _generated(samples) if len(first.replies) == 1 else _chosen(name, unit, samples)
    is_private = all(sample.doc.get("label") == -1 for sample in samples)
    if is_private:
        del columns[TARGET]
    elif metric := next((m for m in _VERDICTS if m in first.record), None):
        columns[VERDICT] = [_verdict(sample.record.get(metric)) for sample in samples]
    cells = {heading: cells_of(values) for heading, values in columns.items()}
    lines = np.array([sample.line for sample in samples])
    table = tabulate(name, f"{LM_EVAL} samples", cells, unit, lines=lines)
    split = "test" if is_private else "dev"
    return Records(table, LM_EVAL, task_name=name_parts(name)[0], split=split, filter=filter_)


def _generated(samples: Sequence[_Sample]) -> dict[str, list[Any]]:
    """Where its filter finds no answer, the harness writes `[invalid]`."""
    return {
        ANSWER: [None if s.replies[0] == "[invalid]" else s.replies[0] for s in samples],
        TARGET: [sample.record.get("target") for sample in samples],
        REPLY: [_first(sample.record.get("resps") or sample.replies) for sample in samples],
    }


def _chosen(name: str, unit: str, samples: Sequence[_Sample]) -> dict[str, list[Any]]:
    """By the choices' words, if every example has the same ones. If not, by their positions."""
    scores = np.array([[number(str(reply)) for reply in sample.replies] for sample in samples])
    if len(bad := np.flatnonzero(np.isnan(scores).all(axis=1))):
        raise _malformed(name, unit, samples[bad[0]].line)
    count = scores.shape[1]
    choices = [_choices(sample.record)[:count] for sample in samples]
    known = all(len(words) == count for words in choices)
    if known and "acc_norm" in samples[0].record and "acc" not in samples[0].record:
        scores /= np.array([[max(len(word), 1) for word in words] for words in choices])
    best = np.nan_to_num(scores, nan=-np.inf).argmax(axis=1).tolist()
    targets = [*_targets(samples, choices, count)]
    columns: dict[str, list[Any]] = {ANSWER: best, TARGET: targets}
    if known and len({frozenset(words) for words in choices}) == 1 and len({*choices[0]}) == count:
        columns = {
            heading: [None if n is None else words[n] for n, words in zip(at, choices, strict=True)]
            for heading, at in columns.items()
        }
        in_one_order = [[words.index(word) for word in choices[0]] for words in choices]
        scores = np.take_along_axis(scores, np.array(in_one_order), axis=1)
    return columns | {f"logit {n}": scores[:, n].tolist() for n in range(count)}


def _targets(
    samples: Sequence[_Sample], choices: Sequence[list[str]], count: int
) -> Iterator[int | None]:
    """The position of each right choice. A target is that position, or the choice's words."""
    targets = [str(sample.record.get("target")).strip() for sample in samples]
    positions = [str(n) for n in range(count)]
    by_words = all(target in words for target, words in zip(targets, choices, strict=True))
    for target, words in zip(targets, choices, strict=True):
        if target in positions and not by_words:
            yield int(target)
        elif target in words:
            yield words.index(target)
        else:  # the 2023 form has the words of the first choice only
            yield 1 if count == 2 and len(words) == 1 else None


def _choices(record: Mapping[str, Any]) -> list[str]:
    """Each request is a prompt, and then the choice whose likelihood was asked for."""
    requests = record.get("arguments")
    if isinstance(requests, dict):
        requests = [
            [*request.values()] for request in requests.values() if isinstance(request, dict)
        ]
    if not (isinstance(requests, list) and requests):
        return []
    pairs = [requests] if isinstance(requests[0], str) else requests
    words = [pair[1] if isinstance(pair, list) and len(pair) > 1 else None for pair in pairs]
    return [word.strip() for word in words if isinstance(word, str)]


def _verdict(value: Any) -> Any:
    """For F1 and Matthews correlation, the harness logs the target and the answer."""
    return int(value[0] == value[1]) if isinstance(value, list) and len(value) == 2 else value


def _first(value: Any) -> Any:
    while isinstance(value, list) and value:
        value = value[0]
    return value
