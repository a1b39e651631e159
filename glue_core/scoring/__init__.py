"""Metrics, resampling, and the scorecard that holds a run's scores."""

from glue_core.scoring.build import Draws, follows_benchmark, score_run
from glue_core.scoring.resample import DRAWS, SEED
from glue_core.scoring.scorecard import CategoryScore, Interval, Pairs, Scorecard, TaskScore

__all__ = [
    "DRAWS",
    "SEED",
    "CategoryScore",
    "Draws",
    "Interval",
    "Pairs",
    "Scorecard",
    "TaskScore",
    "follows_benchmark",
    "score_run",
]
