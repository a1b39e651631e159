"""What did saving a plan do?"""

from collections.abc import Iterator
from typing import Any

from glue_core.notices import Notice
from glue_core.results.result import Block, Result
from glue_core.results.submitting import many_runs, self_reported
from glue_core.results.submitting.runs import run_json, saved_card
from glue_core.results.submitting.score import ScoreResult
from glue_core.submissions.saving import Saved


class SavedResult(ScoreResult):
    """The scorecard of a run that was just saved."""

    changes: tuple[Notice, ...] = ()  # what that did to what was there

    def blocks(self) -> Iterator[Block]:
        """Yield the scores, and then what saving changed."""
        yield from super().blocks()
        yield from self.changes


def result(saved: Saved) -> Result:
    """Sum up one saved run, a table of scores or many runs."""
    if saved.plan.kind == "table":
        return self_reported.result(saved.plan, saved.runs, saved.changes)
    if saved.plan.kind != "run":
        return many_runs.SavedRuns(saved.plan, saved.runs, saved.changes)
    card = saved_card(saved.runs[0], saved.plan.runs[0].submission)
    return SavedResult.model_construct(**dict(card), changes=tuple(saved.changes))


def document(saved: Saved) -> dict[str, Any]:
    """Return the JSON of `add`, which for one run has its description beside its scorecard."""
    description = run_json(saved.runs[0]) if saved.plan.kind == "run" else {}
    return description | dict(result(saved).to_json())
