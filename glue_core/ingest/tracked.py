"""The names of the files that `glue_core.track` saves, and which of them are read."""

import re
from collections.abc import Collection

FOLDER = "glueboard"
# Like a checkpoint, this folder is read only if it is asked for: a run may have thousands.
EVERY_EVALUATION = "every-evaluation"
LATEST = "latest"  # the evaluation that was made last, which may be of the best checkpoint

_STEP = re.compile(r".+-dev-step(\d+|-unknown)\.parquet")
_COPY = re.compile(rf"(.+-dev-)({LATEST}|best|last)\.parquet")


def log_name(unit: str) -> str:
    """Name the file with a task's evaluations."""
    return f"{unit}-dev-log.json"


def copy_name(task: str, epoch: str | None) -> str:
    """The copy of the evaluation that counts under a choice of epoch."""
    return f"{task}-dev-{epoch or LATEST}.parquet"


def step_name(task: str, step: int | str) -> str:
    """Name the file with a task's predictions at one step."""
    return f"{EVERY_EVALUATION}/{task}-dev-step{step}.parquet"


def is_saved(name: str) -> bool:
    """Say whether a file has the predictions that `track` saved of some evaluation."""
    return is_copy(name) or bool(_STEP.fullmatch(name))


def is_copy(name: str) -> bool:
    """Say whether a file is a copy of the latest, best or last evaluation."""
    return bool(_COPY.fullmatch(name))


def used_instead(name: str, names: Collection[str], epoch: str | None) -> str | None:
    """Return the copy that counts under a choice of epoch, if `name` is another one."""
    if copy := _COPY.fullmatch(name):
        wanted = (f"{copy[1]}{which}.parquet" for which in (epoch or LATEST, LATEST))
        used = next((file for file in wanted if file in names), name)
        return None if used == name else used
    return None
