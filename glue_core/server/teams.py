"""Teams and their tokens. Only a token's hash is kept."""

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
    name: str
    token_hash: str | None  # None once revoked
    quota: int = QUOTA  # scored submissions in any 24 hours
    submitted: tuple[float, ...] = ()  # when the latest were, in seconds since the epoch


class _Teams(Record):
    format_version: int = FORMAT_VERSION
    teams: dict[str, Team] = {}


def folder() -> Path:
    return paths.teams_file().parent


def any_teams() -> bool:
    """Revoked teams count, and so does a damaged file: neither may open the server up."""
    return files.exists(paths.teams_file())


def teams() -> dict[str, Team]:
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
    """All teams, to be changed in place and written back under the lock."""
    with files.locked(folder()):
        known = teams()
        yield known
        content = _Teams(teams=known).model_dump_json(indent=1).encode()
        files.write_atomically(paths.teams_file(), content, private=True)


def add_team(name: str, quota: int = QUOTA) -> str:
    """Returns the token. A revoked team gets a new one, and keeps its runs and its tally."""
    name = name.strip()
    if not (0 < len(name) <= 60 and name.isprintable()):
        raise InputError(
            "A team's name must be one line of 1 to 60 characters.", code="invalid_name"
        )
    token = f"gb_{secrets.token_urlsafe(32)}"
    with editing() as known:
        old = known.get(name)
        if old and old.token_hash:
            raise InputError(
                f"There is already a team '{name}'. For a new token, revoke it and add it again.",
                code="name_in_use",
            )
        submitted = old.submitted if old else ()
        known[name] = Team(name=name, token_hash=hashed(token), quota=quota, submitted=submitted)
    return token


def revoke_team(name: str) -> None:
    with editing() as known:
        if name not in known:
            raise unknown("team", name, known)
        known[name] = known[name].model_copy(update={"token_hash": None})


def team_of(token: str) -> Team | None:
    return team_with_hash(hashed(token.strip()))


def team_with_hash(wanted: str) -> Team | None:
    return next(
        (t for t in teams().values() if hmac.compare_digest(t.token_hash or "", wanted)), None
    )


def hashed(token: str) -> str:
    """A token is 256 random bits, so a plain hash is as good as a slow, salted one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
