"""Metrics, resampling, and the scorecard that holds a run's figures."""

from glue_core.scoring.build import score_run, shared_draws
from glue_core.scoring.resample import DRAWS, SEED
from glue_core.scoring.scorecard import CategoryScore, Interval, Pairs, Scorecard, TaskScore

__all__ = [
    "DRAWS",
    "SEED",
    "CategoryScore",
    "Interval",
    "Pairs",
    "Scorecard",
    "TaskScore",
    "score_run",
    "shared_draws",
]
