"""Keep one result for each task of a run."""

from collections.abc import Iterable

from glue_core.errors import InputError
from glue_core.ingest.outcomes import LeftOut, Result
from glue_core.ingest.parts import MT_DNN, Records
from glue_core.notices import fix


def one_for_each_task(results: Iterable[Result], left_out: LeftOut) -> dict[str, Result]:
    """Return the results by task. Scores give way to predictions, and a copy to its original."""
    kept: dict[str, Result] = {}
    for result in sorted(results, key=_richest_first):
        first = kept.setdefault(result.task.key, result)
        file, used = result.source.file, first.source.file
        if first is result:
            continue
        if result.reported and (
            first.predictions or result.reported.items() <= first.reported.items()
        ):
            left_out.skip(file, f"{used} is used for {result.task.name} instead.", "superseded")
        elif _is_mt_dnns_copy(result, first):
            left_out.skip(file, f"{file} is MT-DNN's copy of {used} for the server.", "copy")
        elif _same_answers(result, first):
            left_out.skip(file, f"{file} has the same predictions as {used}.", "copy", warn=True)
        else:
            left_out.fail(result.source, two_files(first, result), result.task)
    return kept


def two_files(first: Result, second: Result) -> InputError:
    """Refuse two different results for one task."""
    return InputError(
        f"{first.source.file} and {second.source.file} are both for {first.task.name}. Give only "
        "one of them.",
        fix("To save them as separate runs, add their folder and", pattern=None),
        code="two_files_for_one_task",
    )


def _richest_first(result: Result) -> tuple[bool, bool, bool, int]:
    answers, part = result.predictions, result.source.part
    is_of_tool = isinstance(part, Records) and bool(part.tool)
    has_probabilities = answers is not None and answers.probabilities is not None
    return answers is None, not is_of_tool, not has_probabilities, -len(result.reported)


def _is_mt_dnns_copy(copy: Result, original: Result) -> bool:
    """MT-DNN's TSV has its JSON's `predictions`, which for regression are all 0."""
    part = original.source.part
    is_beside = copy.source.file == f"{part.file.removesuffix('.json')}.tsv"
    if not (is_beside and isinstance(part, Records) and part.tool == MT_DNN and copy.predictions):
        return False
    is_blank = copy.task.kind == "regression" and not copy.predictions.values.any()
    return is_blank or _same_answers(copy, original)


def _same_answers(first: Result, second: Result) -> bool:
    if first.predictions is None or second.predictions is None:
        return False
    return first.predictions.same_answers(second.predictions)
