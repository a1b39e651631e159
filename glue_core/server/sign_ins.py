"""Keep track of the browsers that teams have signed in, by the hash of each one's secret.

The secret is not the team's token: it opens the pages, but no route that changes anything.
"""

import hashlib
import secrets
import time
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from glue_core import files, paths
from glue_core.records import Record
from glue_core.server import teams
from glue_core.server.teams import Team

LIFETIME = 30 * 24 * 60 * 60  # seconds
MOST_FOR_A_TEAM = 100  # beyond that, its oldest sign-in ends


class _SignIn(Record):
    token_hash: str  # so it ends when the token is revoked, and does not return with a new one
    ends: float


_FILE = TypeAdapter(dict[str, _SignIn])


def cookie_name() -> str:
    """Name this board's cookie. Browsers share cookies among a host's ports, so names differ."""
    return f"glueboard-{hashlib.sha256(bytes(paths.home())).hexdigest()[:8]}"


def start(token: str) -> str | None:
    """Sign a team in and return the new secret, or None if the token is wrong or revoked."""
    team = teams.team_of(token)
    if team is None or team.token_hash is None:
        return None
    secret = secrets.token_urlsafe(32)
    with files.locked(teams.folder()):
        current = _current()
        team_keys = [
            key for key, sign_in in current.items() if sign_in.token_hash == team.token_hash
        ]
        if len(team_keys) >= MOST_FOR_A_TEAM:
            del current[team_keys[0]]
        new = _SignIn(token_hash=team.token_hash, ends=time.time() + LIFETIME)
        _save(current | {teams.hashed(secret): new})
    return secret


def team_of(secret: str) -> Team | None:
    """Return the team that a secret signs in, or None if that sign-in has ended."""
    if not secret or (sign_in := _current().get(teams.hashed(secret))) is None:
        return None
    return teams.team_with_hash(sign_in.token_hash)


def end(secret: str) -> None:
    """Sign out the browser that holds a secret."""
    with files.locked(teams.folder()):
        current = _current()
        if current.pop(teams.hashed(secret), None):
            _save(current)


def _current() -> dict[str, _SignIn]:
    """Load the sign-ins that are still valid. If the file is damaged, teams sign in again."""
    with suppress(OSError, ValueError):
        stored = _FILE.validate_json(_path().read_bytes())
        return {key: sign_in for key, sign_in in stored.items() if sign_in.ends > time.time()}
    return {}


def _save(sign_ins: dict[str, _SignIn]) -> None:
    files.write_atomically(_path(), _FILE.dump_json(sign_ins), private=True)


def _path() -> Path:
    return teams.folder() / "sign-ins.json"
