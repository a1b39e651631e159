"""Save and look up teams and the hashes of their tokens."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glue_core import files, paths
from glue_core.errors import InputError, unknown
from glue_core.records import Record

FORMAT_VERSION = 1
QUOTA = 2


class Team(Record):
    """A team that may submit to a hosted board."""

    name: str
    token_hash: str | None  # None once revoked
    quota: int = QUOTA  # scored submissions in any 24 hours
    submitted: tuple[float, ...] = ()  # when the latest were, in seconds since the epoch


class _Teams(Record):
    format_version: int = FORMAT_VERSION
    teams: dict[str, Team] = {}


def folder() -> Path:
    """Return the folder that holds the teams, their sign-ins and their locks."""
    return paths.teams_file().parent


def any_teams() -> bool:
    """Say whether a team was ever added. Revoking it or damaging the file opens nothing up."""
    return files.exists(paths.teams_file())


def teams() -> dict[str, Team]:
    """Load all teams, by name."""
    if not any_teams():
        return {}
    try:
        document = json.loads(paths.teams_file().read_bytes())
        if document["format_version"] <= FORMAT_VERSION:
            return _Teams.model_validate(document).teams
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            "teams/teams.json is damaged. Restore it from a back-up.", code="teams_damaged"
        ) from error
    raise InputError(
        "teams/teams.json was written by a newer version of Glueboard. Upgrade to read it.",
        code="newer_format",
    )


@contextmanager
def editing() -> Iterator[dict[str, Team]]:
    """Yield all teams under the lock, and save the changes that the block makes to them."""
    with files.locked(folder()):
        by_name = teams()
        yield by_name
        content = _Teams(teams=by_name).model_dump_json(indent=1).encode()
        files.write_atomically(paths.teams_file(), content, private=True)


def add_team(name: str, quota: int = QUOTA) -> str:
    """Add a team and return its token. A revoked team keeps its runs and its used quota."""
    name = name.strip()
    if not (0 < len(name) <= 60 and name.isprintable()):
        raise InputError(
            "A team's name must be one line of 1 to 60 characters.", code="invalid_name"
        )
    token = f"gb_{secrets.token_urlsafe(32)}"
    with editing() as by_name:
        existing = by_name.get(name)
        if existing and existing.token_hash:
            raise InputError(
                f"There is already a team '{name}'. For a new token, revoke it and add it again.",
                code="name_in_use",
            )
        submitted = existing.submitted if existing else ()
        by_name[name] = Team(name=name, token_hash=hashed(token), quota=quota, submitted=submitted)
    return token


def revoke_team(name: str) -> None:
    """Make a team's token invalid. Its runs stay."""
    with editing() as by_name:
        if name not in by_name:
            raise unknown("team", name, by_name)
        by_name[name] = by_name[name].model_copy(update={"token_hash": None})


def team_of(token: str) -> Team | None:
    """Return the team that has this token, if any."""
    return team_with_hash(hashed(token.strip()))


def team_with_hash(token_hash: str) -> Team | None:
    """Return the team whose token has this hash, if any."""
    for team in teams().values():
        if hmac.compare_digest(team.token_hash or "", token_hash):
            return team
    return None


def hashed(token: str) -> str:
    """Hash a token. It is 256 random bits, so a plain hash is as good as a slow, salted one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
