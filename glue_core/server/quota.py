"""Limit the number of scored submissions that a team makes in any 24 hours."""

import hashlib
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from glue_core import files
from glue_core.errors import InputError
from glue_core.server import teams
from glue_core.server.teams import Team
from glue_core.text import counted

DAY = 24 * 60 * 60


class QuotaError(InputError):
    """The team has no submission left for another `wait` seconds."""

    def __init__(self, team: Team, wait: int) -> None:
        hours, minutes = divmod(math.ceil(wait / 60), 60)
        super().__init__(
            f"'{team.name}' has used its {counted(team.quota, 'submission')} for the last 24 "
            f"hours. You can submit again in {hours} h {minutes} min.",
            code="quota_used",
        )
        self.wait = wait


def recent(team: Team) -> list[float]:
    """Return the times of the team's submissions in the last 24 hours, oldest first."""
    return sorted(moment for moment in team.submitted if moment > time.time() - DAY)


def left(team: Team) -> int:
    """Count the submissions that the team can still make."""
    return max(0, team.quota - len(recent(team)))


def check(team: Team) -> None:
    """Raise `QuotaError` if the team has no submission left."""
    if len(used := recent(team)) >= team.quota:
        raise QuotaError(team, max(1, math.ceil(used[-team.quota] + DAY - time.time())))


@contextmanager
def spending(name: str) -> Iterator[None]:
    """Spend one submission, and give it back if the block fails.

    It is written down first, so that a crash cannot yield a free score. A team's submissions
    take turns, so that one which fails never makes another wait a day.
    """
    with files.locked(teams.folder() / hashlib.sha256(name.encode()).hexdigest()[:16]):
        with teams.editing() as by_name:
            check(by_name[name])
            before = tuple(recent(by_name[name]))
            by_name[name] = by_name[name].model_copy(update={"submitted": (*before, time.time())})
        try:
            yield
        except Exception:
            with teams.editing() as by_name:
                by_name[name] = by_name[name].model_copy(update={"submitted": before})
            raise
