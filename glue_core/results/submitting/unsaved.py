"""What does a plan score, before anything is saved?"""

from glue_core.datasets import Progress
from glue_core.results.result import Result
from glue_core.results.submitting.score import score
from glue_core.scoring import DRAWS, SEED
from glue_core.submissions import Plan
from glue_core.submissions.plan import check_has_runs


def score_plan(
    plan: Plan, *, resamples: int = DRAWS, seed: int = SEED, progress: Progress | None = None
) -> Result:
    """Score a plan's one run, its table of scores or its many runs. Nothing is stored."""
    plan.check()
    check_has_runs(plan)
    if plan.kind == "run":
        submission = plan.runs[0].submission
        return score(submission, plan.benchmark, resamples=resamples, seed=seed, progress=progress)
    # Imported here because they load the store, which scoring one run does not need.
    from glue_core.results.submitting import many_runs, self_reported

    if plan.kind == "table":
        return self_reported.result(plan, many_runs.unsaved_runs(plan))
    runs = many_runs.unsaved_runs(plan, resamples=resamples, seed=seed, progress=progress)
    return many_runs.ScoredRuns(plan, runs)
