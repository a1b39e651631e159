"""Ration scored submissions: so many a team in any 24 hours."""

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
    def __init__(self, team: Team, wait: int) -> None:
        hours, minutes = divmod(math.ceil(wait / 60), 60)
        super().__init__(
            f"'{team.name}' has used its {counted(team.quota, 'submission')} for the last 24 "
            f"hours. You can submit again in {hours} h {minutes} min. Nothing was scored.",
            code="quota_used",
        )
        self.wait = wait


def recent(team: Team) -> list[float]:
    return sorted(moment for moment in team.submitted if moment > time.time() - DAY)


def left(team: Team) -> int:
    return max(0, team.quota - len(recent(team)))


def check(team: Team) -> None:
    if len(used := recent(team)) >= team.quota:
        raise QuotaError(team, max(1, math.ceil(used[-team.quota] + DAY - time.time())))


@contextmanager
def spending(name: str) -> Iterator[None]:
    """Spend one submission, and give it back if the block fails.

    It is written down first, so that a crash cannot yield a free score. A team's submissions
    take turns, so that one which fails never makes another wait a day.
    """
    with files.locked(teams.folder() / hashlib.sha256(name.encode()).hexdigest()[:16]):
        with teams.editing() as known:
            check(known[name])
            before = tuple(recent(known[name]))
            known[name] = known[name].model_copy(update={"submitted": (*before, time.time())})
        try:
            yield
        except Exception:
            with teams.editing() as known:
                known[name] = known[name].model_copy(update={"submitted": before})
            raise
