"""What a format's reader makes of a file, beside a plain `Table` and a `ScoreTable`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from glue_core.formats.table import Table
from glue_core.ingest.history import Log
from glue_core.notices import Notice

About = Mapping[str, str | int]  # what a file says of its run, such as the model and the prompt

# The headings of a tool's columns. Class scores are `logit 0`, `logit 1` and so on. Any other
# column has the examples' sentences, or their prompts under the heading `input`.
ID = "idx"
ANSWER = "prediction"
REPLY = "response"  # the whole text that a model wrote
TARGET = "target"  # the true label, in the same words or numbers as the answers
VERDICT = "correct"  # 1 or 0, as the tool judged the answer

LM_EVAL = "lm-evaluation-harness"
MT_DNN = "MT-DNN"
BATCH = "OpenAI's Batch API"

# Each opens the text that stands in for a reply which gives no answer.
FAILED = "[request failed]"
CUT_OFF = "[cut off]"
TOKEN_LIMIT = ("length", "max_tokens", "max_output_tokens")  # as APIs say why a reply was cut off


@dataclass(frozen=True, eq=False)
class Records:
    """One task's answers, with what the tool that wrote them declared.

    Without a column `ANSWER`, the labels are found in the text of `REPLY`.
    """

    table: Table
    tool: str = ""  # none for a plain table, which declares nothing
    task: str | None = None  # one of the benchmark's
    # The tool's own name for the task, such as `sst2_p3`. Such a tool runs other benchmarks too,
    # so only this name or the sentences can show the task. The rest of the name is the prompt's.
    task_name: str = ""
    split: str | None = None
    filter: str | None = None  # which of the tool's ways to take an answer from a reply this is
    seed: str | None = None  # where one log holds several repeats of an evaluation
    about: About = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    settings: tuple[tuple[str, str], ...] = ()  # such as the epoch, where a table has several

    @property
    def file(self) -> str:
        """The file's name."""
        return self.table.file

    @property
    def format(self) -> str:
        """The file's format, in words."""
        return self.table.format


@dataclass(frozen=True, eq=False)
class Scores:
    """One task's self-reported metrics from 0 to 100, as far as the file says whose they are."""

    file: str
    format: str
    metrics: Mapping[str, float]
    task: str | None = None
    split: str | None = None
    rows: int | None = None  # how many examples were scored
    limited: bool = False  # the tool was told to stop after some examples
    cap: int | None = None  # after how many, if it says
    task_name: str = ""  # these three are as in `Records`
    filter: str | None = None
    about: About = field(default_factory=dict)
    log: Log | None = None  # the evaluations before this one, if the file is a log or a model card
    unfinished: str = ""  # what shows that its run did not finish
    section_doubt: str = ""  # why they may well be for the second of a task's two sections
    notices: tuple[Notice, ...] = ()
