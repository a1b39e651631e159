"""Browsers that a team has signed in. Each holds a secret, of which only the hash is kept.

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
    """Browsers share cookies among a host's ports, so each board has a name of its own."""
    return f"glueboard-{hashlib.sha256(bytes(paths.home())).hexdigest()[:8]}"


def start(token: str) -> str | None:
    """A new secret, or None if the token is wrong or revoked."""
    team = teams.team_of(token)
    if team is None or team.token_hash is None:
        return None
    secret = secrets.token_urlsafe(32)
    with files.locked(teams.folder()):
        current = _current()
        own = [key for key, one in current.items() if one.token_hash == team.token_hash]
        if len(own) >= MOST_FOR_A_TEAM:
            del current[own[0]]
        new = _SignIn(token_hash=team.token_hash, ends=time.time() + LIFETIME)
        _save(current | {teams.hashed(secret): new})
    return secret


def team_of(secret: str) -> Team | None:
    if not secret or (found := _current().get(teams.hashed(secret))) is None:
        return None
    return teams.team_with_hash(found.token_hash)


def end(secret: str) -> None:
    with files.locked(teams.folder()):
        current = _current()
        if current.pop(teams.hashed(secret), None):
            _save(current)


def _current() -> dict[str, _SignIn]:
    """If the file is lost or damaged, teams only have to sign in again."""
    with suppress(OSError, ValueError):
        stored = _FILE.validate_json(_path().read_bytes())
        return {key: one for key, one in stored.items() if one.ends > time.time()}
    return {}


def _save(sign_ins: dict[str, _SignIn]) -> None:
    files.write_atomically(_path(), _FILE.dump_json(sign_ins), private=True)


def _path() -> Path:
    return teams.folder() / "sign-ins.json"
