"""Check where an endpoint is, which key it may be sent, and what each request asks for."""

import json
import os
import re
from dataclasses import dataclass, field
from typing import Any

import httpx2

from glue_core.errors import InputError
from glue_core.notices import fix
from glue_core.text import listed, printable

OPENAI_KEY = "OPENAI_API_KEY"
_ROUTE = "/chat/completions"
_OWN_FIELDS = ("model", "messages", "n", "stream", "max_tokens", "max_completion_tokens")
_HIDDEN = "[key]"
_SECRET_LENGTH = 8  # anything shorter is a placeholder, such as vLLM's EMPTY, or a harmless part


@dataclass(frozen=True)
class Key:
    """An API key, and the environment variable that it came from."""

    variable: str
    secret: str = field(repr=False)

    def removed_from(self, text: str) -> str:
        """Blank out the key in a text that is to be kept."""
        return text.replace(self.secret, _HIDDEN) if len(self.secret) >= _SECRET_LENGTH else text

    def shows_in(self, word: str) -> bool:
        """Say whether a word has the key, or a telling part of it."""
        length = min(len(self.secret), _SECRET_LENGTH)
        starts = range(len(self.secret) - length + 1)
        return any(self.secret[start : start + length] in word for start in starts)


@dataclass(frozen=True)
class Endpoint:
    """A model on a server, and how to ask it."""

    model: str
    url: httpx2.URL
    key: Key | None
    max_tokens: int
    extra_body: dict[str, Any]
    concurrency: int
    timeout: float

    @property
    def is_local(self) -> bool:
        """Say whether the server is on this machine."""
        return bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", self.url.host))

    def quoted(self, text: str) -> str:
        """Make a server's words fit to print: one short line, without the key."""
        words = (_HIDDEN if self.key and self.key.shows_in(word) else word for word in text.split())
        line = printable(" ".join(words))
        return line if len(line) <= 300 else f"{line[:300]}…"


def base_url(given: str) -> httpx2.URL:
    """Read the address of a server's API. Errors do not quote it, since it may hold a password."""
    example = "Give one such as http://localhost:8000/v1."
    try:
        url = httpx2.URL(given.strip())
    except httpx2.InvalidURL:
        raise InputError(f"The endpoint is not a valid URL. {example}", code="bad_url") from None
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise InputError(f"The endpoint is not an http or https URL. {example}", code="bad_url")
    if url.userinfo or url.query or url.fragment:
        raise InputError(
            "The endpoint's URL has a user name, a password, or a part after ? or #. Leave that "
            "out: the URL is saved with the run.",
            fix("To send a key, put it in an environment variable, and", key_env="VARIABLE"),
            code="secret_in_url",
        )
    path = url.path.rstrip("/") or "/v1"
    return url.copy_with(path=path.removesuffix(_ROUTE))


def key_for(url: httpx2.URL, variable: str | None) -> Key | None:
    """Read the key that the user named. Unasked, only OpenAI's is sent, and only to OpenAI."""
    if variable is None:
        is_openai = url.scheme == "https" and f".{url.host}".endswith(".api.openai.com")
        if not is_openai:
            return None
        variable = OPENAI_KEY
    secret = os.environ.get(variable, "").strip()
    if not secret:
        # What was given is not quoted, since it may be the key itself.
        which = OPENAI_KEY if variable == OPENAI_KEY else "that was named for the key"
        raise InputError(
            f"The environment variable {which} is empty or not set. Set it to your key.",
            fix("To name a variable, give its name without $:", key_env="VARIABLE"),
            code="no_key",
        )
    if not re.fullmatch(r"[!-~]+", secret):
        raise InputError(
            f"{variable} has a space, or a character that is not ASCII. Set it to the key alone.",
            code="bad_key",
        )
    key = Key(variable, secret)
    if key.removed_from(str(url)) != str(url):
        raise InputError(
            "The endpoint's URL has the key in it. Leave that out: the URL is saved with the run.",
            code="secret_in_url",
        )
    return key


def extra_body(given: str | None) -> dict[str, Any]:
    """Read the fields that the user adds to each request."""
    try:
        fields = json.loads(given or "{}")
        json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()  # as it will be sent
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise InputError(
            "The extra body is not a JSON object.",
            fix("For example,", extra_body='{"reasoning_effort": "low"}'),
            code="bad_extra_body",
        )
    if taken := [name for name in _OWN_FIELDS if name in fields]:
        has_limit = any(name.endswith("tokens") for name in taken)
        raise InputError(
            f"The extra body has {listed(taken)}, which Glueboard decides. Leave that out.",
            *([fix("To limit a reply's length,", max_tokens=None)] if has_limit else []),
            code="bad_extra_body",
        )
    return fields
