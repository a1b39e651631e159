"""Read a column of replies that a language model wrote, and keep their text with the answers."""

import re
from dataclasses import replace

import numpy as np

from glue_core.benchmark import Task
from glue_core.formats.numbers import distinct, numbers, sample
from glue_core.formats.profile import Column, Profile
from glue_core.formats.table import Cells, cells_of
from glue_core.ingest.answers import Answers, spellings_of
from glue_core.ingest.free_text import extract, own_words
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.parts import CUT_OFF, FAILED, REPLY, TOKEN_LIMIT
from glue_core.ingest.rules.column import ColumnEvidence
from glue_core.ingest.rules.labels import words_of_true_labels
from glue_core.labels import is_ambiguous, read_classes, spelling
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import Predictions, is_invalid
from glue_core.text import counted, first_few
from glue_core.vocabulary import Role


def is_free_text(evidence: ColumnEvidence, task: Task, column: Column) -> bool:
    """Say whether the answers are to be found within a column's cells.

    Among several files, those that have plain labels are read as they would be alone.
    """
    options = evidence.options
    if evidence.tool and column.heading == REPLY:
        return True
    if not options.extracts or (evidence.tool and not options.filter):
        return False
    if not task.labels:
        are_numbers = task.kind == "regression" and np.isfinite(numbers(column.cells)).all()
        return bool(options.extract_pattern) or not are_numbers
    words, classes = own_words(task, options.answers), read_classes(task, column.cells)
    spellings = set(spellings_of(column, task)[0])
    numbered = 0 if classes.boolean else (classes.numbered >= 0).mean()
    if numbered == 1 or (spellings and spellings <= set(map(spelling, words))):
        return False
    if options.extract_pattern or words:
        return True
    return not (classes.valid.all() or (is_ambiguous(task) and numbered > 0.5))


def read_replies(evidence: ColumnEvidence, task: Task, column: Column) -> Answers:
    """Find the answer in each reply. The table's true labels may show the prompt's own words."""
    options, cells = evidence.options, _with_cut_offs(evidence.profile, column.cells)
    words, notices = own_words(task, options.answers), []
    if not words and task is evidence.task:
        shown = words_of_true_labels(task, evidence.true_labels, evidence.tool)
        # A dataset's true and false, or its numbers, need not be the words that a prompt asks for.
        usual = read_classes(task.unfolded, cells_of(shown))
        if shown and (evidence.tool or not (usual.numeric or usual.valid.all())):
            words = dict(shown)
            pairs = first_few(f"{word} = {task.labels[n]}" for word, n in words.items())
            told = f"Answers were read in the words of the file's true labels ({pairs})."
            notices.append(notice(told, code="label_coding"))
    if top := _other_scale(task, cells, options):
        task = task.model_copy(update={"bounds": (0, top)})
        told = f"The answers were read on a scale of 0 to {top}, which they use."
        notices.append(notice(told, code="other_scale"))
    found = extract(task, cells, words, options.extract_pattern)
    predictions = Predictions(found.values, raw=found.raw, marks=found.marks)
    notices += _on_missing_answers(task, predictions)
    what = "labels" if task.labels else "answers"
    lengths = np.fromiter(map(len, found.raw), np.int32, len(found.raw))
    if (found.marks[:, 1] - found.marks[:, 0] == lengths).all() and lengths.all():
        return Answers(Predictions(found.values), what, tuple(notices))  # nothing but the answers
    how = (
        f"{what} found by your pattern" if options.extract_pattern else f"{what} found in free text"
    )
    return Answers(predictions, how, tuple(notices), free_text=True)


def with_replies(answers: Answers, evidence: ColumnEvidence, column: Column) -> Answers:
    """Keep the model's whole replies, if the table has them beside its plain predictions."""
    replies = [
        other
        for other in evidence.columns
        if other.role is Role.REPLY and other is not column and not other.is_numeric
        if any(other.texts)
    ]
    if len(replies) != 1:
        return answers
    texts, which = distinct(replies[0].cells)
    raw, cells = np.array(texts, dtype=object)[which], column.cells.to_pylist()
    patterns = {cell: re.compile(rf"(?<!\w){re.escape(cell)}(?!\w)", re.I) for cell in set(cells)}
    marks = np.zeros((len(raw), 2), np.int32)
    for row, (text, cell) in enumerate(zip(raw, cells, strict=True)):
        if cell and (places := list(patterns[cell].finditer(text))):
            marks[row] = places[-1].span()
    return replace(answers, predictions=replace(answers.predictions, raw=raw, marks=marks))


def _with_cut_offs(profile: Profile, cells: Cells) -> Cells:
    """A table may say which replies reached the token limit."""
    for column in profile.columns:
        if column.word.endswith(("finishreason", "stopreason")):
            pairs = zip(cells.to_pylist(), column.cells.to_pylist(), strict=True)
            return cells_of(
                f"{CUT_OFF} {text}" if why.casefold() in TOKEN_LIMIT else text
                for text, why in pairs
            )
    return cells


def _on_missing_answers(task: Task, predictions: Predictions) -> list[Notice]:
    assert predictions.raw is not None
    missing = predictions.values == "" if task.kind == "text" else is_invalid(predictions.values)
    texts, notices = predictions.raw[missing], []
    if task.kind == "text" and len(texts):
        told = f"{counted(len(texts), 'unreadable answer')} scored as wrong."
        notices.append(notice(told, code="empty_answers"))
    if failed := sum(text.startswith(FAILED) for text in texts):
        told = (
            f"{counted(failed, 'request')} failed, so there was no answer to read. To replace a "
            "batch's, send them again and give both output files."
        )
        notices.append(notice(told, code="requests_failed"))
    if cut := sum(text.startswith(CUT_OFF) for text in texts):
        told = f"The token limit cut off {counted(cut, 'answer')}. Raise it, and ask again."
        notices.append(notice(told, code="answers_cut_off"))
    if task.kind != "text" and len(texts) - failed - cut > len(missing) / 10:
        fixes = [fix("To say where in the text the answer is,", extract_pattern=None)]
        if task.labels:
            fixes.insert(0, fix("If they have other words for the labels,", answers=None))
        told = "More than a tenth of the answers are unreadable. The Examples page lists them."
        notices.append(notice(told, *fixes, code="many_unreadable"))
    return notices


def _other_scale(task: Task, cells: Cells, options: ReadOptions) -> int | None:
    """10 or 100, if many answers go beyond the task's scale. A correlation is the same on any."""
    if not task.bounds or not set(task.metrics) <= {"pearson", "spearmanr"}:
        return None
    shares = {}
    for top, bounds in {None: task.bounds, 10: (0, 10), 100: (0, 100)}.items():
        rescaled = task.model_copy(update={"bounds": bounds})
        values = extract(rescaled, sample(cells, 300), {}, options.extract_pattern).values
        shares[top] = np.isfinite(values).mean()
    return next(top for top, share in shares.items() if share > max(shares.values()) - 0.1)
