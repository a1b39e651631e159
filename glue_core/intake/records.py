"""What goes into the intake, and what comes out."""

from dataclasses import dataclass, field

from glue_core.errors import InputError
from glue_core.predictions import Notice, Predictions


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    context: str = ""  # the folder that it came from, which may name its task or split


@dataclass(frozen=True, eq=False)
class InMemory:
    """One task's answers as a Python object, such as a list or an array."""

    name: str  # the task's
    answers: object = field(repr=False)


@dataclass(frozen=True)
class Hints:
    """What the user says about the files. It overrides what they say themselves.

    `labels` holds one order, or several in a row. An order is for the tasks with exactly those
    labels, or, if its first item is written `task=label`, for that task alone.
    """

    task: str | None = None
    split: str | None = None
    labels: tuple[str, ...] = ()
    column: str | None = None
    keep_invalid: bool = False
    skip: bool = False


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
    suggested_labels: tuple[str, ...] = ()  # an order that fits the gold labels far better
    problems: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    column: str | None = None  # the one that was read
    labels: tuple[str, ...] = ()  # the order in which class numbers were read
    reported: bool = False  # the file holds scores, not predictions


@dataclass(frozen=True, eq=False)
class Submission:
    """One split's results. It may be scored or kept only if it has no problems."""

    split: str
    predictions: dict[str, Predictions] = field(default_factory=dict)
    reported: dict[str, dict[str, float]] = field(default_factory=dict)
    readings: tuple[Reading, ...] = ()
    skipped: dict[str, str] = field(default_factory=dict)
    problems: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    unavailable: dict[str, str] = field(default_factory=dict)  # public labels not had, and why

    def check(self) -> None:
        if len(self.problems) == 1:
            raise InputError(self.problems[0])
        if self.problems:
            lines = (f"- {problem}" for problem in self.problems)
            raise InputError("\n".join([f"There are {len(self.problems)} problems.", *lines]))
