"""Answer the HTTP routes under /api: read boards and scorecards, submit and manage runs."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Any
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from glue_core import ingest, store, submissions
from glue_core.analysis.average import average_of
from glue_core.benchmark import Benchmark, benchmark_keys, load_benchmark
from glue_core.errors import InputError, NameInUseError, StorageError
from glue_core.ingest.options import OPTIONS, ReadOptions, parse_switch
from glue_core.notices import Options, as_command, notice
from glue_core.results.leaderboard.board import board
from glue_core.results.result import plain
from glue_core.results.submitting import adding
from glue_core.results.submitting.runs import changes_json, run_json
from glue_core.server import quota, sign_ins, teams
from glue_core.server.access import NoSuchRunError, NotAllowedError, Visitor
from glue_core.store import metadata
from glue_core.submissions import Destination, describing
from glue_core.text import items, listed

MAX_JSON_BYTES = 16_384
_READ_OPTIONS = [name for name, option in OPTIONS.items() if option.hosted]
_PARAMETERS = {*_READ_OPTIONS, "benchmark", "tasks", "only", "name", "into", "replace"}

# Submissions are scored one at a time, which leaves threads and a core to everyone else.
_scoring = asyncio.Lock()

Handler = Callable[[Request], Awaitable[Response]]


class _TokenError(InputError):
    pass


class _TooLargeError(InputError):
    pass


_STATUS = {
    _TokenError: 401,
    NotAllowedError: 403,
    NoSuchRunError: 404,
    NameInUseError: 409,
    _TooLargeError: 413,
    quota.QuotaError: 429,
    StorageError: 507,
}


class _Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """Encode as ASCII: a message may quote half of a surrogate pair, which UTF-8 cannot."""
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def routes(base_path: str = "") -> list[BaseRoute]:
    """Return the routes under `base_path`, which Streamlit applies only to its own."""
    root = f"/{base_path.strip('/')}".rstrip("/")
    api = Starlette(
        routes=[
            Route("/benchmarks", _benchmarks),
            Route("/boards/{board}", _board),
            Route("/runs/{name:path}", _run),
            Route("/runs/{name:path}", _change, methods=["PATCH"]),
            Route("/runs/{name:path}", _remove, methods=["DELETE"]),
            Route("/submissions", _submit, methods=["POST"]),
            Route(
                "/sign-in", _answering(partial(_cookie, root or "/")), methods=["POST", "DELETE"]
            ),
        ],
        exception_handlers={HTTPException: _no_route},
    )
    return [Mount(f"{root}/api", api)]


def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    wrong = "method" if error.status_code == 405 else "address"
    problem = notice(
        f"There is no route {request.method} {request.url.path}. Check the {wrong}.",
        code="no_route",
    )
    return _Json({"error": problem.message, "problems": plain([problem])}, error.status_code)


def _answering(handler: Handler) -> Handler:
    """Wrap a handler so that bad input becomes `{"error": ...}` with its status."""

    @wraps(handler)
    async def answer(request: Request) -> Response:
        try:
            return await handler(request)
        except InputError as error:
            status, headers = _STATUS.get(type(error), 422), {}
            if isinstance(error, quota.QuotaError):
                headers["Retry-After"] = str(error.wait)
            if status == 401:
                headers["WWW-Authenticate"] = "Bearer"
            if status == 507:  # its message names the server's folders
                error = InputError("The server could not read or store this.", code="storage")
            problems = [
                notice(p.message, *(f for f in p.fixes if _as_parameters(f.options)), code=p.code)
                for p in (error.notice, *error.details)
            ]
            body = {"error": error.worded(_as_parameters), "problems": plain(problems)}
            return _Json(body, status, headers)

    return answer


def _visitor(request: Request, *, writing: bool = False) -> Visitor:
    """Identify the caller, a visitor even on loopback. A token that is given must be right."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.casefold() != "bearer" and not writing:
        return Visitor(hosted=True)
    if (team := teams.team_of(token)) is None or scheme.casefold() != "bearer":
        raise _TokenError(
            "The token is missing, wrong or revoked. Send `Authorization: Bearer TOKEN`, with a "
            "token from this board's host.",
            code="bad_token",
        )
    return Visitor(hosted=True, team=team)


def _benchmark(request: Request) -> Benchmark:
    return load_benchmark(request.query_params.get("benchmark", "glue"))


async def _body(request: Request, limit: int) -> bytes:
    too_large = _TooLargeError(
        f"The body is over the limit of {limit:,} bytes. Send less, or a zip.", code="too_large"
    )
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def _json(work: Callable[[], Any], status: int = 200) -> Response:
    """Run `work` on a thread, since the event loop also carries every visitor's page."""
    return _Json(await run_in_threadpool(work), status)


def _as_parameters(options: Options) -> str | None:
    """Word a fix as the query of a submission's address."""
    if not options.keys() <= _PARAMETERS:
        return as_command(options)
    if False in options.values():
        return f"leave out {listed(options)}"
    values = {key: "true" if value is True else value or "" for key, value in options.items()}
    return f"send {urlencode(values, safe=',/')}"


@_answering
async def _benchmarks(_request: Request) -> Response:
    def work() -> list[dict[str, Any]]:
        benchmarks = map(load_benchmark, benchmark_keys())
        return [
            {"key": b.key, "name": b.name, "tasks": list(b.tasks), "boards": store.board_keys(b)}
            for b in benchmarks
        ]

    return await _json(work)


@_answering
async def _board(request: Request) -> Response:
    def work() -> list[dict[str, Any]]:
        benchmark = _benchmark(request)
        key = request.path_params["board"]
        asked = request.query_params
        entries = _visitor(request).entries(benchmark, key)
        tasks = items(",".join(asked.getlist("tasks")))
        average = average_of(
            benchmark,
            asked.get("preset", "official"),
            tasks,
            weights=",".join(asked.getlist("weights")),
            method=asked.get("rank_by", "mean"),
            groups=asked.get("groups", "mean"),
        )
        return board(
            average,
            key,
            entries,
            only=asked.getlist("only"),
            shared_rows=parse_switch("shared_rows", asked.get("shared_rows", "false")),
            select=asked.get("select", "best"),
            tasks_chosen=bool(tasks),
            where=asked.getlist("where"),
            preset_chosen="preset" in asked,
        ).to_json()

    return await _json(work)


@_answering
async def _run(request: Request) -> Response:
    name = request.path_params["name"]
    return await _json(lambda: run_json(_visitor(request).run(_benchmark(request), name)))


@_answering
async def _change(request: Request) -> Response:
    visitor, name = _visitor(request, writing=True), request.path_params["name"]
    body = await _body(request, MAX_JSON_BYTES)
    try:
        changes = json.loads(body)
    except (ValueError, RecursionError):
        changes = None
    if not isinstance(changes, dict):
        raise InputError(
            'The body must be a JSON object, such as {"private": false}.', code="not_an_object"
        )

    def work() -> dict[str, Any]:
        change = visitor.change(_benchmark(request), name, **changes)
        return run_json(change.saved[0]) | changes_json(change.describe())

    return await _json(work)


@_answering
async def _remove(request: Request) -> Response:
    visitor = _visitor(request, writing=True)
    await run_in_threadpool(visitor.remove, _benchmark(request), request.path_params["name"])
    return Response(status_code=204)


async def _cookie(path: str, request: Request) -> Response:
    """Keep a page's sign-in across reloads, or forget it. Only pages read the cookie."""
    response, name = Response(status_code=204), sign_ins.cookie_name()
    if request.method == "DELETE":
        response.delete_cookie(name, path)
        return response
    # Another site's page cannot send this header, so it cannot sign the browser in as its own team.
    secret = request.headers.get("authorization", "").removeprefix("Bearer ")
    if sign_ins.team_of(secret) is None:
        raise _TokenError(
            "This sign-in has ended. Sign in again on the board's page.", code="sign_in_ended"
        )
    secure = request.headers.get("origin", "").startswith("https:")  # a proxy may not say so
    response.set_cookie(
        name, secret, sign_ins.LIFETIME, path=path, secure=secure, httponly=True, samesite="strict"
    )
    return response


@_answering
async def _submit(request: Request) -> Response:
    visitor = _visitor(request, writing=True)
    benchmark = _benchmark(request)
    asked = request.query_params
    upload = ingest.Upload(
        asked.get("filename", "submission.zip"), await _body(request, ingest.MAX_UPLOAD_BYTES)
    )
    options, destination = _read_options(asked), _destination(asked)

    def work() -> dict[str, Any]:
        assert visitor.team is not None
        team = visitor.team.name
        quota.check(teams.teams()[team])  # spares the reading; the binding check comes later
        plan = submissions.plan(
            upload,
            benchmark,
            options,
            destination=destination,
            most_runs=visitor.most_runs,
            download=False,
        )
        if plan.needs_name and not plan.problems:
            if destination.replace:
                raise InputError("To replace a run, give its name.", code="no_name")
            plan = plan.to(replace(destination, name=store.free_name(benchmark, team)))
        document = adding.document(visitor.save(plan))
        return document | {"submissions_left": quota.left(teams.teams()[team])}

    async with _scoring:
        return await _json(work, 201)


def _read_options(query: QueryParams) -> ReadOptions:
    given = [name for name in OPTIONS if name in query]
    if refused := [name for name in given if name not in _READ_OPTIONS]:
        raise InputError(
            f"This server does not take {listed(refused)}. Find the labels first, and send those.",
            code="option_not_hosted",
        )
    return ReadOptions.parse(
        {
            name: ",".join(query.getlist(name)) if OPTIONS[name].is_list else query[name]
            for name in given
        }
    )


def _destination(query: QueryParams) -> Destination:
    """Read where to save. A run that gets more tasks keeps its group and its visibility."""
    publish = query.get("publish", "false")
    if publish not in ("true", "scores", "false"):
        raise InputError(
            f"publish is {publish!a}. It must be true, scores or false.", code="not_a_switch"
        )
    visibility = {}
    if publish != "false":
        visibility = {"private": False, "scores_only": publish == "scores"}
    return describing.destination(
        query.get("name") or None,
        query.get("into") or None,
        query.get("group"),
        parse_switch("replace", query.get("replace", "false")),
        metadata=metadata.parse(query.getlist("set")),
        **visibility,
    )
