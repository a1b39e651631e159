"""What goes into a reading, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from glue_core.errors import refuse
from glue_core.ingest.history import Point
from glue_core.ingest.parts import About
from glue_core.notices import Notice
from glue_core.predictions import Predictions


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    context: str = ""  # the folder that it came from, which may name its task or split
    aside: bool = False  # it was not asked for, and is read only for what it says of another file


@dataclass(frozen=True, eq=False)
class InMemory:
    """One task's answers as a Python object, such as a list or an array."""

    name: str  # the task's
    answers: object = field(repr=False)


@dataclass(frozen=True)
class Question:
    """What only the user can settle. One answer serves all of its files."""

    text: str  # short, as the label of a control
    option: str  # the field of `ReadOptions` that answers it
    choices: Mapping[str, str | bool]  # by its words, each answer as the flag takes it
    problem: Notice  # the same, as a command says it
    files: tuple[str, ...] = ()  # the keys of `per_file`; none if the answer is for all files
    required: bool = True  # if so, its problem is among the submission's


@dataclass(frozen=True)
class Reading:
    """How one file was read, whether or not that succeeded."""

    file: str
    task: str | None = None
    split: str | None = None
    rows: int = 0
    how: str = ""
    columns: tuple[str, ...] = ()  # those that could be the predictions, if there is a choice
    numeric: bool = False  # the answers are class numbers, so the order of the labels matters
    problems: tuple[Notice, ...] = ()
    notices: tuple[Notice, ...] = ()
    column: str | None = None  # the one that was read
    labels: tuple[str, ...] = ()  # the order in which class numbers were read
    reported: bool = False  # the file holds scores, not predictions
    id_columns: tuple[str, ...] = ()  # those that could be the ids, if there is a choice
    id_column: str | None = None  # the one that was read
    filters: tuple[str, ...] = ()  # lm-evaluation-harness's, if there is a choice
    filter: str | None = None  # the one that was read
    free_text: bool = False  # the labels are within longer answers


@dataclass(frozen=True, eq=False)
class Submission:
    """One split's results. It may be scored or saved only if it has no problems."""

    split: str
    predictions: dict[str, Predictions] = field(default_factory=dict)
    reported: dict[str, dict[str, float]] = field(default_factory=dict)
    readings: tuple[Reading, ...] = ()
    skipped: dict[str, Notice] = field(default_factory=dict)
    problems: tuple[Notice, ...] = ()
    notices: tuple[Notice, ...] = ()
    unavailable: dict[str, Notice] = field(default_factory=dict)  # public labels not had, and why

    reported_rows: dict[str, int] = field(default_factory=dict)  # where a score is on some only
    unnamed: dict[str, float] = field(default_factory=dict)  # these two are as a run keeps them
    spreads: dict[str, float] = field(default_factory=dict)
    about: dict[str, About] = field(default_factory=dict)  # metadata, by task
    prompts: tuple[str, ...] = ()  # if the files have several for one task
    prompt: str | None = None  # the one that was read
    history: dict[str, tuple[Point, ...]] = field(default_factory=dict)  # as `RunInfo` has them
    best_epoch: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    # Where the files hold several runs, what tells this one apart, beside its prompt and split.
    model: str = ""
    seed: str | None = None
    settings: tuple[tuple[str, str], ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)  # further fields of its `RunInfo`
    from_table: bool = False  # it is a row of a table of scores

    def check(self) -> None:
        """Raise an error if there are problems."""
        refuse(self.problems)
