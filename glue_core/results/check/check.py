"""Ask whether some dev scores are usual for their backbone, and why they differ from a paper's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from glue_core import backbones
from glue_core.analysis.check import causes
from glue_core.analysis.check.causes import Cause, Shortfall
from glue_core.analysis.check.outcomes import Outcome, TaskCheck, checks
from glue_core.analysis.check.usual import backbones_with_references, usual_metrics_on
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError
from glue_core.notices import Notice, fix, notice
from glue_core.results.check import tables, typed
from glue_core.results.lookup import Query, candidates, unsaved_entry
from glue_core.results.result import Block, Result, plain
from glue_core.results.table import DotPlot, Table
from glue_core.store import Entry
from glue_core.submissions import Results
from glue_core.text import PLAIN, Style, as_shown, capitalised, listed, rounded

_UNEXPLAINED = "Nothing known here explains it. Compare the learning rates and the epochs."
# In the order in which a sentence has them: for one task, and for several.
_CLAUSES: Mapping[Outcome, tuple[str, str]] = {
    "collapsed": ("is the score of a collapsed model", "are scores of a collapsed model"),
    "low": ("is low", "are low"),
    "high": ("is suspiciously high", "are suspiciously high"),
    "usual": ("is usual", "are usual"),
    "unknown": ("cannot be judged", "cannot be judged"),
}


@dataclass(frozen=True)
class CheckResult(Result):
    """A model's scores beside its backbone's references, and perhaps beside another model's."""

    entry: Entry
    backbone: str
    against: Entry | None = None
    warnings: Sequence[Notice] = ()
    only: tuple[Task, ...] = ()  # the tasks to check, if not all

    @cached_property
    def checks(self) -> list[TaskCheck]:
        """Judge a score on each task."""
        every = checks(self.entry, self.backbone, self.against)
        return [each for each in every if each.task in self.only or not self.only]

    @cached_property
    def gaps(self) -> dict[str, Shortfall]:
        """Give the gap to the other model, on each task that both have."""
        gaps = (causes.shortfall(each, self.against) for each in self.checks if self.against)
        return {gap.check.task.key: gap for gap in gaps if gap}

    @property
    def title(self) -> str:
        """Name the scores and the backbone."""
        return f"{capitalised(self.entry.name)} beside others on {self.backbone}"

    @property
    def has_ranges(self) -> bool:
        """Say whether the usual range is known on any task."""
        return any(each.usual.range for each in self.checks)

    def causes(self, check: TaskCheck) -> list[Cause]:
        """List what could explain one task's outcome, or its gap."""
        return causes.causes(check, self.backbone, self.gaps.get(check.task.key))

    def sentence(self, style: Style = PLAIN) -> str:
        """Say which scores are usual, and which are not."""
        clauses = []
        is_suspicious = any(c.code == "leak" for check in self.checks for c in self.causes(check))
        for outcome, (of_one, of_several) in _CLAUSES.items():
            if names := [each.task.name for each in self.checks if each.outcome == outcome]:
                verdict = of_one if len(names) == 1 else of_several
                if not is_suspicious:
                    verdict = verdict.replace("suspiciously ", "")
                clauses.append(f"{style.plain(listed(names))} {style.strong(verdict)}")
        return f"For {style.plain(self.backbone)} on dev: {'; '.join(clauses)}."

    def table(self) -> DotPlot[TaskCheck]:
        """Declare each score's dot in a strip of its references."""
        return tables.strips(self.title, self.checks, self.backbone, self.gaps)

    def references(self) -> Table[Any]:
        """Declare the table of the references. It may have no rows."""
        return tables.references(self.checks, self.backbone)

    def explanations(self) -> Iterator[tuple[str, list[str]]]:
        """Yield a heading and some sentences for each task that has any cause or gap."""
        for check in self.checks:
            gap, messages = self.gaps.get(check.task.key), [c.message for c in self.causes(check)]
            if messages or (gap and as_shown(gap.points)):
                yield tables.heading(check, gap), messages or [_UNEXPLAINED]

    def blocks(self) -> Iterator[Block]:
        """Yield the strips, what could explain them, and the references."""
        yield self.table()
        for heading, sentences in self.explanations():
            yield "\n".join([f"\n{heading}", *(f"- {sentence}" for sentence in sentences)])
        if (references := self.references()).rows:
            yield references

    def remarks(self) -> Sequence[Notice]:
        """List the warnings on the input."""
        warnings = list(self.warnings)
        if any(each.outcome == "high" for each in self.checks):
            warnings += [each for each in self.entry.warnings if each.code == typed.OUT_OF_ONE]
        if self.against and not self.gaps:
            message = f"There is no gap to explain: {self.against.name} has none of these tasks."
            warnings.append(notice(message, code="no_task_in_common"))
        return warnings

    def as_table_of_scores(self) -> str:
        """Write the checked scores and the backbone as CSV that `add` and Submit read."""
        cells = {"Model": f"My {self.backbone}", "backbone": self.backbone}
        for each in self.checks:
            cells[f"{each.task.key} {each.score.metric}"] = f"{each.score.value}%"
        return f"{','.join(cells)}\n{','.join(cells.values())}\n"

    def to_json(self) -> dict[str, Any]:
        """Give each task's outcome, with its range, references and causes."""
        document = {
            "name": self.entry.name,
            "backbone": self.backbone,
            "against": self.against and self.against.name,
            "tasks": {check.task.key: self._task_json(check) for check in self.checks},
            "warnings": self.remarks(),
        }
        return dict(plain(document))

    def _task_json(self, check: TaskCheck) -> dict[str, Any]:
        gap = self.gaps.get(check.task.key)
        references = [
            {"name": each.name, "score": each.score, "unnamed_metric": each.unnamed}
            | {"source": tables.source_of(each.entry), "link": each.entry.info.link or None}
            for each in check.usual.references
        ]
        return {
            "score": check.score.value,
            "metric": check.score.metric,
            "outcome": check.outcome,
            "usual": check.usual.range,
            "references": references,
            "against": gap and {"score": gap.theirs.value, "metric": gap.theirs.metric},
            "causes": [cause._asdict() for cause in self.causes(check)],
        }


def check(
    scores: Results, query: Query, backbone: str | None = None, against: Results = None
) -> CheckResult:
    """Check a model or typed scores. The backbone is by default its own, or else the other's."""
    entry = on_dev(scores, query)
    other = None if against is None else on_dev(against, Query(query.benchmark), "the paper")
    return check_entry(entry, backbone, other, query.benchmark.select(query.options.task))


def check_entry(
    entry: Entry, backbone: str | None, against: Entry | None = None, only: tuple[Task, ...] = ()
) -> CheckResult:
    """Check a model that is already found."""
    choices = backbone_names(entry.benchmark)
    if backbone and not backbones.known(backbone):
        raise backbones.unknown_backbone(backbone, choices)
    name = backbone or entry.backbone or (against and against.backbone)
    if not name:
        raise InputError(
            f"The backbone of {entry.name} is not known: that is the pretrained model, such as "
            "bert-base-uncased.",
            fix("To name it,", backbone=None),
            code="no_backbone",
        )
    # A saved run's warnings were given when it was saved, and typed scores need none.
    was_read = (
        entry.run and not entry.run.folder and (entry.kind == "run" or entry.run.info.history)
    )
    warnings = entry.benchmark.naming_tasks(entry.warnings) if was_read else []
    if not backbones.known(name):
        message = backbones.unknown_backbone(name, choices).notice.message
        warnings.append(notice(message, fix("To use one,", backbone=None), code="unknown_backbone"))
    result = CheckResult(entry, backbones.spelled(name), against, warnings, only)
    if not result.checks:
        raise InputError(
            f"{entry.name} has no score on the tasks that can be checked.", code="no_scores"
        )
    return result


def of_model(entry: Entry) -> CheckResult | None:
    """Check a row of the dev board, if enough is known of its backbone."""
    if entry.split != "dev" or not entry.backbone:
        return None
    result = CheckResult(entry, entry.backbone)
    return result if result.has_ranges else None


def backbone_names(benchmark: Benchmark) -> dict[str, str]:
    """Name the backbones that have references, the most first, each with its other names."""
    return {name: backbones.with_other_names(name) for name in backbones_with_references(benchmark)}


def as_typed(entry: Entry) -> dict[str, str]:
    """Write a model's scores on whole tasks by unit, where they are on the usual metrics."""
    return {
        each.task.unit: rounded(each.score.value)
        for each in checks(entry, None)
        if each.score.metric in usual_metrics_on(entry.benchmark, each.task)
        if each.score.value is not None and not each.on_part_of_dev
    }


def on_dev(what: Results, query: Query, name: str = "your scores") -> Entry:
    """Find or read the dev entry for some typed scores, a name, or any results."""
    if typed.is_scores(what):
        return unsaved_entry(typed.read(what, query.benchmark), name, query)
    found = candidates(what, query, name)
    if entry := next((entry for entry in found if entry.split == "dev"), None):
        return entry
    raise InputError(
        f"'{found[0].name}' is on test, and usual scores are known only for dev. Check a dev run.",
        code="not_on_dev",
    )
