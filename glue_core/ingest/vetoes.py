"""Check decided answers against the true labels. A check can ask or refuse, but never choose."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.numbers import numbers
from glue_core.formats.profile import Column
from glue_core.formats.table import cells_of, quoted
from glue_core.ingest import parts
from glue_core.ingest.agreement import (
    CLEAR,
    BetterOrder,
    allowed_differences,
    better_order,
    coded,
    match,
    strength,
)
from glue_core.ingest.answers import Answers, spellings_of
from glue_core.ingest.orders import known_orders
from glue_core.ingest.rules import Ask
from glue_core.ingest.rules.column import AnswerColumns, ColumnEvidence
from glue_core.ingest.rules.rows import Alignment, RowEvidence, other_alignments, which_ids
from glue_core.ingest.sizes import splits_of
from glue_core.ingest.sources import Source
from glue_core.ingest.true_labels import (
    PERFECT_ROWS,
    SIDE_FILE,
    place_of,
    public_labels,
)
from glue_core.labels import in_order, is_ambiguous, read_classes, usual_truth
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import INVALID, is_invalid
from glue_core.text import counted, first_few, listed, rounded
from glue_core.vocabulary import Role

_INTERVAL = 1.96  # standard errors: the whole 95% interval is then below chance


@dataclass(frozen=True, eq=False)
class Decided:
    """A table's answers, with every decision that led to them."""

    source: Source
    rows: RowEvidence
    alignment: Alignment
    evidence: ColumnEvidence
    columns: AnswerColumns
    answers: Answers  # in the task's own labels
    split_assumed: bool

    @property
    def task(self) -> Task:
        """The task that was chosen."""
        return self.rows.task

    @property
    def values(self) -> NDArray[Any]:
        """The answers, in the order of the table's rows."""
        return self.answers.predictions.values

    @property
    def labels(self) -> NDArray[Any] | None:
        """The true labels of those rows, if they are public and on this machine."""
        return self.evidence.true_labels.labels

    def follows(self, labels: NDArray[Any] | None) -> float:
        """Return by how many standard errors the answers tell more of some labels than chance."""
        if labels is None or self.task.kind == "text":
            return 0
        return strength(cells_of(self.values.tolist()), labels)


def _misplaced_rows(decided: Decided) -> list[Notice]:
    """Refuse a table whose own true labels are not those of the rows that it was given."""
    task, labels, evidence = decided.task, decided.labels, decided.evidence
    if labels is None or evidence.true_labels.column or task.kind == "text":
        return []
    for column in evidence.profile.answer_columns(task):
        if column in decided.columns.read or column.role is Role.VERDICT:
            continue
        fit = match(task, column.cells, labels)
        if not fit or len(fit.wrong) <= allowed_differences(len(labels)):
            continue
        is_surely_labels = column.role is Role.TRUE_LABEL and not column.heading.startswith(
            SIDE_FILE
        )
        if not is_surely_labels and _repeats_answers(decided, column):
            continue
        if column.is_headed_as_labels(task):
            raise _misplaced(decided, column, fit.wrong)
        if _answers_follow(decided, column):
            for suspect in (column, *decided.columns.read[:1]):
                is_chosen_model = evidence.options.column and suspect.role is Role.PREDICTION
                if _is_like_true_labels(task, suspect, labels) and not is_chosen_model:
                    raise _misplaced(decided, suspect, fit.wrong)
    return []


def _other_ids(decided: Decided) -> list[Notice]:
    """Stop if the answers follow the labels far better with the ids read in another way."""
    rows, profile = decided.rows, decided.rows.profile
    if decided.alignment.proven or decided.labels is None or decided.evidence.options.id_column:
        return []
    for other in other_alignments(rows).values():
        labels = public_labels(rows.task, rows.split, other.rows)
        if decided.follows(labels) <= decided.follows(decided.labels) + CLEAR:
            continue
        if other.ids and other.ids is not profile.ids:
            raise which_ids(profile, [other.ids], "the predictions do not fit the first")
        raise InputError(
            f"{profile.table.file}: the ids seem to count from 1, since only then do the "
            f"predictions follow {rows.task.name}'s labels. Number the examples from 0, or add "
            "their sentences.",
            code="ids_from_one",
        )
    return []


def _other_examples(decided: Decided) -> list[Notice]:
    """Stop if a subset follows the labels of another split or section than its name says."""
    source, task, split = decided.source, decided.task, decided.rows.split
    profile = decided.rows.profile
    is_subset = PERFECT_ROWS <= profile.size < task.split(split).rows
    if decided.alignment.proven or not is_subset or task.adversarial or task.diagnostic:
        return []
    sections = source.benchmark.scored.get(task.unit, (task,))
    others = [(task, "dev")] if split != "dev" and not source.options.split else []
    if len(source.benchmark.named(source.options.task or "")) != 1:
        others += [(section, split) for section in sections if section != task]
    for other, other_split in others:
        rows = profile.rows_in(other, other_split) if other.has(other_split) else None
        labels = None if rows is None else public_labels(other, other_split, rows)
        if decided.follows(labels) > max(CLEAR, decided.follows(decided.labels)):
            option = {"split": other_split} if other == task else {"task": other.key}
            raise Ask(
                f"{source.file} looks like a file for {task.with_split(split)}, but its "
                f"predictions follow the labels of {other.with_split(other_split)}.",
                fix("To score it as that,", **option),
                code="other_split",
                question="Which examples is this for?",
                choices={other.with_split(other_split): next(iter(option.values()))},
            )
    return []


def _assumed_split(decided: Decided) -> list[Notice]:
    """Where nothing showed the split, the answers must follow its labels."""
    task, split, profile = decided.task, decided.rows.split, decided.rows.profile
    if not decided.split_assumed or task.diagnostic or decided.follows(decided.labels) > CLEAR:
        return []
    others = [s for s in splits_of(task) if s != split and profile.rows_in(task, s) is not None]
    if not others:
        return []
    is_whole = profile.size == task.split(split).rows
    cause = "These ids are in both dev and test"
    if is_whole:
        cause = f"{task.name}'s dev and test sets are the same size"
    if is_whole and decided.labels is not None:
        raise Ask(
            f"{profile.table.file} does not say which split it is for. {cause}, and its "
            f"predictions are no better than chance on {split}.",
            fix("To say whether it is dev or test,", split=None),
            code="unknown_split",
            question="Which split is this for?",
            choices={name: name for name in splits_of(task)},
        )
    assumed = f"{cause}, and the file does not say which it is for. It was read as {split}."
    return [notice(assumed, fix(f"If it is {others[0]},", split=others[0]), code="split_assumed")]


def _unchecked_order(decided: Decided) -> list[Notice]:
    """Ask for an order that was assumed, if no true labels can check it."""
    task, coding = decided.task, decided.answers.coding
    if not (coding and coding.assumed):
        return []
    if decided.labels is None:
        known = known_orders(task if coding.order == task.labels else task.unfolded)
        orders = {f"{','.join(order)} for {who}": ",".join(order) for order, who in known.items()}
        raise Ask(
            f"{decided.source.file} does not say which class is which. Tools number {task.name}'s "
            "classes in different orders, and there are no true labels to check against. The known "
            f"orders are: {'; '.join(orders)}. Write the label names in the file instead.",
            fix("Or, to give your order,", labels=None),
            code="unknown_order",
            question="In which order are the classes numbered?",
            choices=orders,
        )
    remark = notice(
        "That order cannot be checked against the true labels, because good models can score below "
        "chance here.",
        fix("If your model has another,", labels=None),
        code="order_unchecked",
    )
    return [remark] if task.challenge else []


def _label_order(decided: Decided) -> list[Notice]:
    """Ask if the classes in another order would explain the score. The user's own order stands."""
    task, answers, labels = decided.task, decided.answers, decided.labels
    coding = answers.coding
    if labels is None or not task.labels or task.adversarial:
        return []
    if decided.evidence.tool and decided.evidence.true_labels.column:
        return []  # its targets show how its classes are meant, however poor the model
    is_tools_choice = answers.numbered and is_ambiguous(task)
    fit = better_order(
        decided.values, labels, len(task.labels), _INTERVAL if is_tools_choice else 3
    )
    if fit is None:
        return []
    if coding is None or len(coding.order) != len(task.labels):
        return [notice(_mixed_up(task, fit), code="labels_mixed_up")]
    ask = _which_order(decided, fit) if answers.numbered else _which_words(decided, fit)
    if coding.by_user:
        return [notice(ask.notice.message, ask.notice.fixes[0], code=ask.notice.code)]
    raise ask


def _tools_verdicts(decided: Decided) -> list[Notice]:
    """Check our accuracy against the tool's own verdict on each answer."""
    task, labels, tool = decided.task, decided.labels, decided.evidence.tool
    table = decided.rows.profile.table
    if not (tool and task.labels and parts.VERDICT in table.names) or labels is None:
        return []
    theirs = numbers(table.columns[table.names.index(parts.VERDICT)])
    ours, judged = decided.values == labels, np.isfinite(theirs)
    differing = np.flatnonzero(judged & (ours != (theirs == 1)))
    if not len(differing):
        return []
    row, (column,) = int(differing[0]), decided.columns.read[:1]
    first = (
        f"{table.place(row)}: {tool} counts the answer {quoted(column.cells[row].as_py())} as "
        f"{'wrong' if ours[row] else 'right'}, and the example is labelled "
        f"{task.labels[labels[row]]}."
    )
    figures = (
        f"It disagrees on {counted(len(differing), 'row')}: the accuracy is "
        f"{rounded(100 * ours.mean())}% here, and {rounded(100 * theirs[judged].mean())}% in the "
        "file."
    )
    if column.heading == parts.REPLY:
        why = f"Glueboard finds each answer in its text by its own rule, and not by {tool}'s."
        return [notice(f"{why} {figures} The first is {first}", code="tool_disagrees")]
    if parts.REPLY in table.names:
        cause = "It compares texts exactly, unless its task ignores case or punctuation."
        advice = fix("To score the label that each answer names,", extract=True)
        raise InputError(f"{first} {figures} {cause}", advice, code="tool_disagrees")
    cause = (
        "Check that the task's doc_to_choice and doc_to_target are in the same order, and that the "
        "file was not edited."
    )
    raise InputError(f"{first} {figures} {cause}", code="tool_disagrees")


VETOES = (
    _misplaced_rows,
    _other_ids,
    _other_examples,
    _assumed_split,
    _unchecked_order,
    _label_order,
    _tools_verdicts,
)


def _repeats_answers(decided: Decided, column: Column) -> bool:
    """Whether a column is the model's own answers again, in another spelling."""
    valid = np.flatnonzero(~is_invalid(decided.values))
    fit = (
        match(decided.task, column.cells.take(valid), decided.values[valid]) if len(valid) else None
    )
    return fit is not None and len(fit.wrong) <= allowed_differences(len(valid))


def _answers_follow(decided: Decided, column: Column) -> bool:
    """Whether the answers clearly follow a column, and more than they follow the true labels."""
    task = decided.task
    if task.adversarial or (task.labels and coded(column.cells, len(task.labels)) is None):
        return False
    return strength(column.cells, decided.values) > max(CLEAR, decided.follows(decided.labels))


def _is_like_true_labels(task: Task, column: Column, labels: NDArray[Any]) -> bool:
    """It has the true labels in another order, or has their form and is no nearer than chance."""
    is_unrelated = strength(column.cells, labels) < CLEAR * 0.75
    if task.labels:
        _, codes = coded(column.cells, len(task.labels)) or ([], labels[:0])
        ours, theirs = (sorted(np.bincount(each[each >= 0]).tolist()) for each in (codes, labels))
        return bool(ours) and (ours == theirs or is_unrelated)
    values = numbers(column.cells)
    if not np.isfinite(values).all() or len(np.unique(values)) > len(values) / 3:
        return False
    return is_unrelated or np.corrcoef(np.sort(values), np.sort(labels))[0, 1] > 0.9999


def _misplaced(decided: Decided, column: Column, wrong: NDArray[Any]) -> InputError:
    task, labels, table = decided.task, decided.labels, decided.rows.profile.table
    assert labels is not None
    if task.labels:  # of shuffled labels, any order of the classes may happen to fit best
        classes = read_classes(task, column.cells)
        as_written = in_order(task, classes, usual_truth(task) if classes.boolean else task.labels)
        differing = np.flatnonzero((as_written != labels) & (as_written != INVALID))
        is_named = classes.valid.all() and not classes.numeric
        if len(differing) and (is_named or len(differing) < 1.5 * len(wrong)):
            wrong = differing
    row, split = int(wrong[0]), decided.rows.split
    label = task.labels[labels[row]] if task.labels else f"{labels[row]:g}"
    cause = "This happens when a part of the data is numbered afresh."
    if len(table) >= task.split(split).rows:
        cause = "This happens when the rows are shuffled, or sorted by length."
    if {text.casefold() for text in column.texts} <= set("abc"):
        cause += " If the options were in another order in each prompt, save the labels' names."
    return InputError(
        f"{table.place(row)}: the rows are not in the order of {task.with_split(split)}. The true "
        f"labels in {place_of(column)} differ from {task.name}'s on {counted(len(wrong), 'row')} "
        f"of {len(table):,}. This is the first: it has {quoted(column.cells[row].as_py())}, but "
        f"the example is labelled {label}. {cause} Save each example's original index, or its "
        "sentences, beside its prediction. If those are not true labels, rename or remove them.",
        code="rows_misplaced",
    )


def _which_order(decided: Decided, fit: BetterOrder) -> Ask:
    task, coding = decided.task, decided.answers.coding
    assert coding is not None
    better = tuple(task.labels[fit.meaning[task.labels.index(label)]] for label in coding.order)
    who = "Some tools, such as fairseq, can number the classes differently in each training run."
    if better in known_orders(task):
        who = f"That is the order used by {known_orders(task)[better]}."
    return Ask(
        f"{decided.source.file}: the label order looks wrong. With {decided.answers.how}, accuracy "
        f"is {rounded(fit.accuracy)}%. With the order {first_few(better)}, it would be "
        f"{rounded(fit.better_accuracy)}%. {who} An order that you give is always used.",
        fix("To use that order,", labels=",".join(better)),
        code="label_order",
        question="In which order are the classes numbered?",
        choices={", ".join(order): ",".join(order) for order in (better, coding.order)},
    )


def _which_words(decided: Decided, fit: BetterOrder) -> Ask:
    task, column = decided.task, decided.columns.column
    problem = f"{decided.source.file}: {_mixed_up(task, fit)}"
    if column is None:
        raise InputError(f"{problem} Correct the headings.", code="labels_mixed_up")
    words, which = spellings_of(column, task)
    classes = {word: decided.values[(which == n).argmax()] for n, word in enumerate(words)}
    swapped, kept = (
        ",".join(f"{word}={task.labels[meaning[n]]}" for word, n in classes.items() if n != INVALID)
        for meaning in (fit.meaning, range(len(task.labels)))
    )
    return Ask(
        problem,
        fix("To read them so,", answers=swapped),
        fix("To keep them as they are,", answers=kept),
        code="labels_mixed_up",
        question="What does each answer stand for?",
        choices={swapped: swapped, kept: kept},
    )


def _mixed_up(task: Task, fit: BetterOrder) -> str:
    swaps = (f"{task.labels[n]} as {task.labels[m]}" for n, m in enumerate(fit.meaning) if n != m)
    return (
        f"The label names may be mixed up. Accuracy is {rounded(fit.accuracy)}%, but it would be "
        f"{rounded(fit.better_accuracy)}% after reading {listed(swaps)}. Check the list that "
        "turned your model's class numbers into names."
    )
