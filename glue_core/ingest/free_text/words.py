"""The words that name each label in free text: the usual ones, and a prompt's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from glue_core.benchmark import Benchmark, Task, load_benchmark
from glue_core.benchmark.prompts import read_prompts
from glue_core.benchmark.registry import SHIPPED
from glue_core.errors import InputError
from glue_core.formats.table import quoted
from glue_core.labels import BOOLEANS, class_named, is_ambiguous, vocabulary
from glue_core.predictions import INVALID
from glue_core.text import fold, squash

# In a sentence these usually mean something else, as in "there is no doubt".
_EVERYDAY = frozenset({*BOOLEANS, "maybe", "neither", "pos", "neg"})
# More words for a label, which are read only in free text.
_IN_PROSE = {
    "paraphrases": "equivalent",
    "grammaticallycorrect": "acceptable",
    "grammaticallyincorrect": "unacceptable",
    "contradicted": "contradiction",
}
# Answers that models give, though the task has no such label.
_NO_LABEL = {frozenset({"negative", "positive"}): ("neutral", "mixed")}


@dataclass(frozen=True)
class Words:
    classes: Mapping[str, int]  # by word, as `labels.vocabulary` spells them
    everyday: frozenset[str]  # those that count only where they stand alone
    opposites: Mapping[int, int]  # what a class becomes after "not"

    def get(self, word: str) -> int | None:
        """Get the class that a word names, however it is spelled."""
        return self.classes.get(fold(word), self.classes.get(squash(fold(word))))


def check_answers(answers: Sequence[str], benchmark: Benchmark) -> None:
    """Refuse an answer that is not `word=label`, with a label of some task."""
    tasks = [task.unfolded for task in benchmark.tasks.values()] + [*benchmark.tasks.values()]
    for item in answers:
        word, _, label = item.rpartition("=")
        if not word.strip():
            raise InputError(
                f"The answer {quoted(item)} is not WORD=LABEL. Write the word that your model "
                "says, and then the label that it stands for, as in yes=entailment,no=neutral.",
                code="invalid_answer_word",
            )
        if all(_class_of(task, label) == INVALID for task in tasks):
            known = dict.fromkeys(", ".join(task.labels) for task in tasks if task.labels)
            raise InputError(
                f"In the answer {quoted(item)}, {quoted(label)} is not a label of any "
                f"{benchmark.name} task. The labels are: {'; '.join(known)}.",
                code="unknown_answer_label",
            )


def own_words(task: Task, answers: Sequence[str]) -> dict[str, int]:
    """Get the user's words for this task's labels, without those for other tasks' labels."""
    words: dict[str, int] = {}
    for word, _, label in (item.rpartition("=") for item in answers):
        meant = _class_of(task, label)
        if meant != INVALID and words.setdefault(fold(word), meant) != meant:
            raise InputError(
                f"The answer {quoted(word)} is given for two labels of {task.name}. Give it once, "
                "or score the tasks separately.",
                code="ambiguous_answer_word",
            )
    return words


def words_for(task: Task, prompt_words: Mapping[str, int]) -> Words:
    """Collect a task's words. Beside a prompt's own, yes and no mean only what the user says."""
    denial = _denial(task)
    known_words = vocabulary(task) | _shipped_words(task)
    known_words |= {word: task.labels.index(n) for word, n in _IN_PROSE.items() if n in task.labels}
    known_words |= dict.fromkeys(_NO_LABEL.get(frozenset(task.labels), ()), INVALID)
    if denial is not None:
        known_words = {
            word: 1 - denial if yes else denial for word, yes in BOOLEANS.items()
        } | known_words
    if not is_ambiguous(task):
        known_words |= {name: n for n, name in enumerate(task.server_labels) if name.isdigit()}
    names = {*map(fold, task.labels)}

    def is_everyday(word: str) -> bool:
        return len(word) < 3 or word.isdigit() or word == "yes" or word in _EVERYDAY - names

    if prompt_words:
        known_words = {w: n for w, n in known_words.items() if not is_everyday(w) or w in names}
    squashed = {squash(word): n for word, n in prompt_words.items() if squash(word)}
    classes = known_words | squashed | dict(prompt_words)
    # "Not positive" could be said of a neutral review, so it does not count as "negative".
    opposites = {} if denial is None else {0: 1, 1: 0}
    return Words(classes, frozenset(filter(is_everyday, classes)), opposites)


def _class_of(task: Task, label: str) -> int:
    if label.strip() in task.server_labels:
        return task.server_labels.index(label.strip())
    return class_named(task, label, vocabulary(task))


def _denial(task: Task) -> int | None:
    """Of two labels, the one that denies the other, as `not_entailment` and `false` do."""
    if task.folds:
        return task.labels.index(task.folds["contradiction"])
    names = [squash(fold(label)) for label in task.labels]
    for n, name in enumerate(names if len(names) == 2 else ()):
        other = names[1 - n]
        if name in (f"not{other}", f"non{other}", f"un{other}") or BOOLEANS.get(name) == 0:
            return n
    return None


@lru_cache(maxsize=64)
def _shipped_words(task: Task) -> dict[str, int]:
    """Those of the project's own prompt for the task."""
    if task.benchmark not in SHIPPED:
        return {}
    prompt = read_prompts("instruct", load_benchmark(task.benchmark)).get(task.trains_on)
    words = prompt.answers if prompt and isinstance(prompt.answers, dict) else {}
    if words.keys() != set(task.labels):
        return {}
    return {squash(word): task.labels.index(label) for label, word in words.items()}
