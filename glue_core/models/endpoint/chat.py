"""Send one chat message with the `openai` client, and tell a reply from a failure."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx2
import openai

from glue_core.errors import InputError, first_line
from glue_core.ingest.parts import TOKEN_LIMIT
from glue_core.models.endpoint.settings import Endpoint
from glue_core.notices import fix
from glue_core.records import Record
from glue_core.text import first_few, squash

RETRIES = 8  # the client waits about 35 seconds in all, unless the server says how long
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")
_STOPPED_BY_SERVER = ("content_filter", "error", "abort")


class Reply(Record):
    """What a model wrote, as the cache keeps it."""

    text: str
    cut_off: bool
    max_tokens: int
    model: str  # as the server names it
    temperature_refused: bool

    def holds_under(self, max_tokens: int) -> bool:
        """Say whether it would be the same under this limit. A higher one changes only cut-offs."""
        return max_tokens == self.max_tokens or (max_tokens > self.max_tokens and not self.cut_off)


class RequestError(Exception):
    """One request got no reply from the model, also after the client's retries."""


class Chat:
    """A connection to one model. `InputError` means that no other request would work either."""

    def __init__(self, endpoint: Endpoint, client: openai.AsyncOpenAI, offered: list[str]) -> None:
        self._endpoint, self._client, self._offered = endpoint, client, offered
        self._limit_name = "max_tokens"
        self._temperature_refused = False

    async def ask(self, message: str, *, first: bool = False) -> Reply:
        """Get the model's reply. The `first` request shows whether there is such a model."""
        endpoint, client = self._endpoint, self._client
        if first and self._is_unlisted():  # some servers answer a wrong name with status 500
            client = client.with_options(max_retries=openai.DEFAULT_MAX_RETRIES)
        fields = self._fields()
        try:
            response = await client.chat.completions.with_raw_response.create(
                model=endpoint.model,
                messages=[{"role": "user", "content": message}],
                extra_body=fields,
                extra_headers=_headers(endpoint, client),
            )
        except openai.APIConnectionError as error:
            raise _connection_error(endpoint, error) from None
        except openai.APIStatusError as error:
            self._learn_from(error)
            if self._fields() != fields:
                return await self.ask(message, first=first)
            raise self._status_error(error) from None
        reply = self._reply(response.http_response, has_temperature="temperature" in fields)
        # llama.cpp answers with the model that it has loaded, whichever is asked for.
        if self._is_unlisted() and self._offered == [reply.model]:
            raise InputError(
                f"The server answered with its only model, {endpoint.quoted(reply.model)}, and not "
                f"with {endpoint.model}. To use that model, give its name.",
                code="wrong_model",
            )
        return reply

    def models_hint(self) -> str:
        """Name the server's models, unless the one that was asked for is among them."""
        if not self._is_unlisted():
            return ""
        names = first_few(map(self._endpoint.quoted, self._offered))
        return f" It does not list {self._endpoint.model} among its models: {names}."

    def _is_unlisted(self) -> bool:
        """A listed name may be longer, as with a file's path or Ollama's `:latest`."""
        wanted = squash(self._endpoint.model)
        return bool(self._offered) and not any(wanted in squash(name) for name in self._offered)

    def _fields(self) -> dict[str, Any]:
        usual = {} if self._temperature_refused else {"temperature": 0}
        fields = {**usual, self._limit_name: self._endpoint.max_tokens, **self._endpoint.extra_body}
        return {name: value for name, value in fields.items() if value is not None}

    def _learn_from(self, error: openai.APIStatusError) -> None:
        """OpenAI's reasoning models take no temperature, and have another name for the limit."""
        if error.status_code != 400 or "support" not in error.message.casefold():
            return
        if "max_completion_tokens" in error.message:
            self._limit_name = "max_completion_tokens"
        elif "temperature" in error.message:
            self._temperature_refused = True

    def _status_error(self, error: openai.APIStatusError) -> InputError | RequestError:
        endpoint, status = self._endpoint, error.status_code
        said = f"status {status}{_words(endpoint, error.body)}"
        if error.response.has_redirect_location:
            target = endpoint.quoted(error.response.headers["location"].partition("?")[0])
            return InputError(
                f"{endpoint.url} redirects to {target}. Nothing was sent there. If you trust that "
                "address, give it as the endpoint.",
                code="redirected",
            )
        if status == 401 and endpoint.key:  # not quoted: servers show the key's ends here
            return InputError(
                f"{endpoint.url} refused the key in {endpoint.key.variable} (status 401). Check "
                "that it is a current key for this server.",
                code="wrong_key",
            )
        if status in (401, 403) and not endpoint.key:
            return InputError(
                f"{endpoint.url} seems to need a key, and none was sent. It answered {said}.",
                fix("Put the key in an environment variable, and", key_env="VARIABLE"),
                code="no_key",
            )
        if status in (404, 405):
            return InputError(
                f"{endpoint.url} answered {said}.{self.models_hint()} Check the model's name, and "
                "the URL, which usually ends in /v1.",
                code="not_found",
            )
        if status == 402 or error.code == "insufficient_quota":
            return InputError(
                f"{endpoint.url} answered {said}. Add credit, and run the same command again to "
                "resume.",
                code="no_credit",
            )
        return RequestError(said)

    def _reply(self, response: httpx2.Response, *, has_temperature: bool) -> Reply:
        endpoint, body = self._endpoint, _json(response)
        match body:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                ending = choice.get("finish_reason")
            case {"error": error} if error:
                raise RequestError(f"an error{_words(endpoint, error)}")
            case _:
                kind = endpoint.quoted(response.headers.get("content-type", "no content type"))
                raise RequestError(f"something that is no chat completion ({kind})")
        if ending in _STOPPED_BY_SERVER:
            raise RequestError(f"a reply that the server stopped ({ending})")
        return Reply(
            text=self._to_keep(_text(message.get("content") or message.get("refusal"))),
            cut_off=ending in (*TOKEN_LIMIT, "model_length"),
            max_tokens=endpoint.max_tokens,
            model=self._to_keep(str(body.get("model") or endpoint.model)),
            temperature_refused=self._temperature_refused and not has_temperature,
        )

    def _to_keep(self, text: str) -> str:
        text = text.encode(errors="replace").decode()  # JSON can hold half of a character
        return self._endpoint.key.removed_from(text) if self._endpoint.key else text


@asynccontextmanager
async def connect(endpoint: Endpoint, on_retry: Callable[[str], None]) -> AsyncIterator[Chat]:
    """Open a connection, or say that the server is down. `on_retry` gets each wait's reason."""

    def tell(event: openai.RetryEvent) -> None:
        reasons = {"http": f"status {event.status_code}", "timeout": "a timeout"}
        on_retry(reasons.get(event.reason, "a failed connection"))

    # A proxy can read plain http, but only tunnels https. A redirect could lead to any host.
    may_use_proxy = endpoint.url.scheme == "https"
    transport = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=may_use_proxy)
    async with openai.AsyncOpenAI(
        base_url=endpoint.url,
        api_key="see _headers",
        http_client=transport,
        max_retries=RETRIES,
        timeout=httpx2.Timeout(endpoint.timeout, connect=10),
        on_retry=tell,
    ) as client:
        yield Chat(endpoint, client, await _offered_models(endpoint, client))


async def _offered_models(endpoint: Endpoint, client: openai.AsyncOpenAI) -> list[str]:
    """List the server's models. Not all servers do, and some answer for more than they list."""
    once = client.with_options(max_retries=0, timeout=min(endpoint.timeout, 10))
    try:
        response = await once.models.with_raw_response.list(
            extra_headers=_headers(endpoint, client)
        )
    except openai.APIError as error:
        if isinstance(stop := _connection_error(endpoint, error), InputError):
            raise stop from None
        return []
    match _json(response.http_response):
        case {"data": list(models)}:
            return [
                str(model["id"]) for model in models if isinstance(model, dict) and "id" in model
            ]
    return []


def _headers(endpoint: Endpoint, client: openai.AsyncOpenAI) -> dict[str, str | openai.Omit]:
    """Send our key, and none of the headers that the client takes from `OPENAI_*` variables."""
    ambient = (name for name in client.default_headers if name.lower() not in _PLAIN_HEADERS)
    authorization = f"Bearer {endpoint.key.secret}" if endpoint.key else openai.omit
    return {**dict.fromkeys(ambient, openai.omit), "Authorization": authorization}


def _connection_error(endpoint: Endpoint, error: openai.APIError) -> InputError | RequestError:
    cause = error.__cause__ or error
    reason = endpoint.quoted(first_line(cause)).rstrip(".")
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return InputError(
            f"{endpoint.url} cannot be reached ({reason}). Check the URL and that the server is "
            "running. Then run the command again: any replies so far are kept.",
            code="unreachable",
        )
    if isinstance(error, openai.APITimeoutError):
        return RequestError(f"no answer within the timeout of {endpoint.timeout:g} s")
    return RequestError(f"a broken connection ({reason})")


def _json(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _words(endpoint: Endpoint, error: object) -> str:
    """Quote the message in an error's body, which each server puts in another place."""
    match error:
        case {"message": str(text)} | {"detail": str(text)} | str(text):
            is_page = text.lstrip().startswith("<")
        case _:
            text, is_page = json.dumps(error) if error else "", False
    return f' ("{endpoint.quoted(text)}")' if text and not is_page else ""


def _text(content: object) -> str:
    """A reply may be a list of parts, of which only the text is an answer."""
    match content:
        case str(text) | {"type": "text", "text": str(text)} | {"refusal": str(text)}:
            return text
        case list(parts):
            return "\n".join(filter(None, map(_text, parts)))
    return ""
