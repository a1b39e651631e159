"""Decide which label each class number, or each of a table's own words, stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from glue_core.benchmark import Task
from glue_core.formats.table import cells_of
from glue_core.ingest.orders import DATASETS, Order, known_orders
from glue_core.ingest.rules import Chosen, decide
from glue_core.ingest.true_labels import TrueLabels, place_of
from glue_core.labels import (
    Classes,
    class_named,
    is_ambiguous,
    read_classes,
    spelling,
    usual_truth,
    vocabulary,
)
from glue_core.text import squash


@dataclass(frozen=True)
class Coding:
    """How a table writes the classes. The labels' usual names always count too."""

    order: Order
    words: Mapping[str, int] = field(default_factory=dict)  # the table's own, by `spelling`
    by_user: bool = False
    assumed: bool = False  # nothing showed the order, and tools differ


@dataclass(frozen=True, eq=False)
class LabelEvidence:
    """The answers to a task that has classes."""

    task: Task
    classes: Classes  # the answers, read by the usual names and numbers
    spellings: frozenset[str]  # their different cells, if they have only a few
    order: Order | None  # these two are the user's
    words: Mapping[str, int]
    tool: str
    true_labels: TrueLabels


def decide_coding(evidence: LabelEvidence) -> Chosen[Coding]:
    """Decide what the answers mean. The order that scores best is never simply taken."""
    return decide(LABEL_RULES, evidence)


def words_of_true_labels(task: Task, true_labels: TrueLabels, tool: str) -> Mapping[str, int]:
    """Return a table's own words for the classes, unless they are the usual names or numbers."""
    words, usual = true_labels.classes, vocabulary(task)
    are_usual = all(class_named(task, word, usual) == n for word, n in words.items())
    # A prompt's choices that are the labels' own names mean those, whatever its targets say.
    are_choices = bool(tool) and words.keys() == set(map(squash, task.labels))
    return {} if are_usual or are_choices or _order_shown(task, true_labels) else words


def _users_words(evidence: LabelEvidence) -> Chosen[Coding] | None:
    """They may be for another file, whose classes count from 1, so all cells must be among them."""
    words = {spelling(word): n for word, n in evidence.words.items()}
    if evidence.spellings and evidence.spellings <= words.keys():
        return Chosen(Coding(evidence.task.labels, words, by_user=True), "your own words")
    return None


def _users_order(evidence: LabelEvidence) -> Chosen[Coding] | None:
    if evidence.order and evidence.classes.numeric and not _uses_own_words(evidence):
        return Chosen(Coding(evidence.order, by_user=True), "the order that you gave")
    return None


def _true_labels(evidence: LabelEvidence) -> Chosen[Coding] | None:
    task, true_labels = evidence.task, evidence.true_labels
    if true_labels.column is None:
        return None
    source = f"the true labels in {place_of(true_labels.column)}"
    if _uses_own_words(evidence):
        words = dict(true_labels.classes)
        strange = evidence.spellings - words.keys()
        unseen = set(range(len(task.labels))) - set(words.values())
        if evidence.tool and len(strange) == len(unseen) == 1:  # a choice that is never right
            words[min(strange)] = min(unseen)
        return Chosen(Coding(task.labels, words), f"the words of {source}")
    order = _order_shown(task, true_labels)
    if order and evidence.classes.numeric and not evidence.classes.boolean:
        return Chosen(Coding(order), f"the order of {source}")
    return None


def _names_or_booleans(evidence: LabelEvidence) -> Chosen[Coding] | None:
    if evidence.classes.boolean:
        return Chosen(Coding(usual_truth(evidence.task)), "their usual sense")
    return None if evidence.classes.numeric else Chosen(Coding(evidence.task.labels))


def _tools_order(evidence: LabelEvidence) -> Chosen[Coding] | None:
    if not evidence.tool:
        return None
    orders = known_orders(evidence.task)
    order = next((o for o, tools in orders.items() if evidence.tool in tools), evidence.task.labels)
    return Chosen(Coding(order), f"{evidence.tool}'s order")


def _usual_order(evidence: LabelEvidence) -> Chosen[Coding]:
    """Where tools differ, this stands only if the true labels are there to veto it."""
    task = evidence.task
    on_hub = task.in_repository or any(split.hub or split.urls for split in task.splits.values())
    because = f"the {DATASETS} order" if on_hub else "the benchmark's order"
    return Chosen(Coding(task.labels, assumed=is_ambiguous(task)), because)


LABEL_RULES = (
    _users_words,
    _users_order,
    _true_labels,
    _names_or_booleans,
    _tools_order,
    _usual_order,
)


def _uses_own_words(evidence: LabelEvidence) -> bool:
    """Whether the answers are written as the true labels are, and not as class numbers."""
    words = words_of_true_labels(evidence.task, evidence.true_labels, evidence.tool)
    strange = cells_of(evidence.spellings - words.keys())
    has_class_numbers = not evidence.tool and read_classes(evidence.task.unfolded, strange).numeric
    return not evidence.spellings.isdisjoint(words) and not has_class_numbers


def _order_shown(task: Task, true_labels: TrueLabels) -> Order | None:
    """What the class numbers mean, if the true labels are written as such."""
    read = read_classes(task, cells_of(true_labels.classes))
    if not true_labels.classes or read.boolean or (read.numbered < 0).any():
        return None
    meaning = dict(zip(read.numbered.tolist(), true_labels.classes.values(), strict=True))
    unseen = set(range(len(task.labels))) - set(meaning.values())
    if len(unseen) > 1:
        return None
    return tuple(
        task.labels[meaning.get(n, min(unseen, default=0))] for n in range(len(task.labels))
    )
