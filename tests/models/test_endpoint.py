"""`predict --endpoint`, against a server on loopback."""

import json
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from glue_core import datasets, store
from glue_core.errors import InputError
from glue_core.models.job import Job
from tests.models.chat_server import HANG_UP, STALL, Response, chat_server, completion, error

pytest.importorskip("openai", reason="needs the `endpoint` extra")

from glue_core.models.endpoint import chat, settings

KEY = "sk-Zq81vTmW0xLk42hNbR7e"


@pytest.fixture
def server():
    with chat_server() as running:
        yield running


@pytest.fixture
def ask(on_toy, server):
    """Ask about Mood, or with a later `--tasks`, about others."""

    def run(*more, model="tiny-chat", url=server.url):
        return on_toy("predict", model, "--endpoint", url, "--tasks", "mood", *more)

    return run


@pytest.fixture
def saved(toy):
    """The run that a command saved."""

    def find(outcome, name="tiny-chat"):
        assert outcome.code == 0, outcome.err
        return store.find_run(toy, name)

    return find


@pytest.fixture
def with_key(monkeypatch):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    return "--key-env", "MY_KEY"


def distinct_examples(toy, key="mood"):
    return len(set(Job(toy).rows(toy.tasks[key])))


def nothing_saved(outcome, toy):
    return outcome.code == 2 and not store.catalogue(toy).runs


def test_a_run_has_the_answers_the_replies_and_its_origin(ask, saved, server, toy):
    outcome = ask("--tasks", "mood,check", "--concurrency", 3)
    run = saved(outcome)
    assert {key: task.score for key, task in run.card.tasks.items()} == {"mood": 100, "check": 100}
    answers = run.predictions["mood"]
    assert not answers.partial
    assert set(answers.raw) == {"It is positive.", "It is negative."}
    assert answers.marks.tolist() == [[6, 14]] * 40
    assert run.info.model == "tiny-chat"
    assert run.info.command == (
        f"glueboard predict tiny-chat --endpoint {server.url} --tasks mood,check --benchmark toy"
    )
    assert f"Sending {len(server.chats)} requests" in outcome.err
    assert outcome.err.index("Sending") < outcome.err.index("50%") < outcome.err.index("100%")
    assert server.chats[0].body | {"messages": None} == {
        "model": "tiny-chat",
        "messages": None,
        "temperature": 0,
        "max_tokens": 1024,
    }


def test_a_prompt_that_repeats_is_sent_once(ask, saved, server, toy):
    frame = datasets.load(toy.tasks["mood"], "dev")
    datasets.cache.save(toy.tasks["mood"], "dev", frame.iloc[np.arange(40) % 5])
    assert saved(ask()).card.tasks["mood"].score == 100
    assert len(server.chats) == 5


def test_requests_run_side_by_side_but_no_more_than_asked(ask, saved, server):
    together, room = threading.Barrier(3, timeout=30), threading.Semaphore(3)

    def respond(request):
        if request is server.chats[0]:
            return None
        if not room.acquire(blocking=False):
            return error(400, "Too many at once")
        together.wait()
        room.release()
        return None

    server.respond = respond
    saved(ask("--limit", 7, "--concurrency", 3))
    assert len(server.chats) == 7


def test_glue_gets_the_prompts_of_a_batch_and_can_be_diagnosed(real, glue, cli, server):
    server.respond = lambda request: completion(("Yes.", "No")[len(request.message) % 2])
    command = ("predict", "tiny-chat", "--endpoint", server.url)

    refused = cli(*command)
    assert refused.code == 2
    assert "QQP 40,430" in refused.err
    assert not server.seen

    assert "glueboard diagnose" in cli(*command, "--tasks", "ax", "--limit", 30).err
    batch = cli("data", "export", "--task", "ax", "--format", "openai-batch", "--model", "m").out
    exported = [json.loads(line)["body"]["messages"][0]["content"] for line in batch.splitlines()]
    answers = store.find_run(glue, "tiny-chat").predictions
    rows = answers["ax"].rows
    assert set(server.messages) == {exported[row] for row in rows}
    assert answers["ax"].values.tolist() == [2 * (len(exported[row]) % 2) for row in rows]
    diagnosis = json.loads(cli("diagnose", "tiny-chat", "--json").out)
    assert diagnosis["overall"]["n"] == 30
    assert diagnosis["categories"]


def test_without_tasks_it_asks_all_that_are_small(on_toy, saved, server, toy):
    run = saved(on_toy("predict", "tiny-chat", "--endpoint", server.url, "--limit", 2))
    assert set(run.predictions) == set(toy.tasks) - {"cloze"}


def test_limited_runs_are_ranked_together(ask, saved, server, on_toy):
    few = saved(ask("--limit", 10, "--name", "right"), "right")
    server.models, server.respond = [], lambda request: completion("positive")
    more = saved(ask("--limit", 20, model="acme/cheerful"), "cheerful")
    assert set(few.predictions["mood"].rows) < set(more.predictions["mood"].rows)
    board = json.loads(on_toy("board", "--shared-rows", "--json").out)
    assert [(row["name"], row["rank"]) for row in board] == [("right", 1), ("cheerful", 2)]
    assert board[0]["score"] == 100
    assert board[1]["shared_examples"] == {"mood": 10}


def test_own_prompts_give_their_words_and_three_answers_are_folded(ask, saved, server, tmp_path):
    prompts = tmp_path / "mine.toml"
    prompts.write_text(
        '[nli]\ntemplate = "{premise} ? {hypothesis}"\n'
        'answers = { entailment = "sure", neutral = "no", contradiction = "absurd" }\n'
    )
    words = {"entailment": "Sure!", "neutral": "No.", "contradiction": "That is absurd."}
    server.respond = lambda request: completion(words[request.label])
    run = saved(ask("--tasks", "nli,tricky", "--prompts", prompts))
    assert [task.score for task in run.card.tasks.values()] == [100, 100]
    assert server.messages[0].endswith("\nReply with only one of these: sure; no; absurd.")
    assert "do not cover" in ask("--prompts", prompts).err


def test_numbers_are_read_for_a_regression_task(ask, saved, server):
    replies = iter([completion("I'd say 3.5."), completion("4, or", "length"), completion("Eh")])
    server.respond = lambda request: next(replies)
    values = saved(ask("--tasks", "likeness", "--limit", 3)).predictions["likeness"].values
    np.testing.assert_equal(np.sort(values), [3.5, np.nan, np.nan])


@pytest.mark.parametrize(
    ("response", "value", "raw"),
    [
        (completion("Positive. Then again", "length"), -1, "[cut off] Positive. Then again"),
        (completion(None, "length", reasoning_content="positive"), -1, "[cut off]"),
        (completion("", reasoning_content="positive"), -1, ""),
        (completion(None, refusal="I can't help."), -1, "I can't help."),
        (completion("<think>positive</think>negative"), 0, "<think>positive</think>negative"),
        (
            completion([{"type": "thinking", "text": "negative"}, {"type": "text", "text": "pos"}]),
            1,
            "pos",
        ),
        (completion("Positive. \ud83d"), 1, "Positive. ?"),
    ],
)
def test_how_a_reply_is_read(ask, saved, server, response, value, raw):
    server.respond = lambda request: response
    answers = saved(ask("--limit", 1)).predictions["mood"]
    assert (answers.values.tolist(), answers.raw.tolist()) == ([value], [raw])


def test_it_stops_early_if_every_reply_is_cut_off(ask, saved, server, toy):
    server.respond = lambda request: completion("Let me think", "length")
    outcome = ask("--tasks", "mood,check", "--max-tokens", 5, "--concurrency", 1)
    assert nothing_saved(outcome, toy) and "--max-tokens 20" in outcome.err
    assert len(server.chats) == 20
    again = ask("--tasks", "mood,check", "--max-tokens", 5)
    assert saved(again).card.tasks["mood"].invalid == 40
    assert "constant" not in again.err


def test_a_higher_token_limit_asks_only_what_was_cut_off(ask, saved, server):
    def respond(request):
        if request.label == "negative" and request.body["max_tokens"] < 20:
            return completion("Let me think", "length")
        return None

    server.respond = respond
    outcome = ask("--limit", 12, "--max-tokens", 5)
    cut_off = saved(outcome).card.tasks["mood"].invalid
    assert 0 < cut_off < 12
    assert "--max-tokens 20" in outcome.err
    server.seen.clear()
    assert (
        saved(ask("--limit", 12, "--max-tokens", 20, "--replace")).card.tasks["mood"].score == 100
    )
    assert len(server.chats) == cut_off


def test_a_reply_is_reused_unless_it_could_differ(ask, saved, server):
    def sent(*more, **where):
        server.seen.clear()
        assert ask("--limit", 2, *more, **where).code == 0
        return len(server.chats)

    server.models = []
    assert sent() == 2
    assert sent("--concurrency", 1, url=server.url.removesuffix("v1")) == 0
    assert sent(url=f"{server.url}/chat/completions") == 0
    assert not server.seen
    assert sent("--limit", 3) == 1
    assert sent(model="other") == 2
    assert sent("--max-tokens", 8) == 2
    assert sent("--extra-body", '{"temperature": null, "top_k": 5}') == 2
    assert server.chats[0].body.keys() == {"model", "messages", "max_tokens", "top_k"}
    with chat_server() as another:
        saved(ask("--limit", 2, url=another.url))
        assert len(another.chats) == 2


def test_a_reasoning_model_gets_the_parameters_that_it_takes(ask, saved, server):
    def respond(request):
        if "max_tokens" in request.body:
            return error(
                400,
                "Unsupported parameter: 'max_tokens' is not supported with this model. Use "
                "'max_completion_tokens' instead.",
            )
        if "temperature" in request.body:
            return error(400, "Unsupported value: 'temperature' does not support 0.")
        return None

    server.respond = respond
    assert "sampled" in saved(ask("--limit", 5)).info.notes[0]
    assert len(server.chats) == 5 + 2
    assert server.chats[-1].body["max_completion_tokens"] == 1024
    assert "does not support 0" in ask("--extra-body", '{"temperature": 0}').err


def test_rate_limits_stalls_and_failures_are_asked_again(ask, saved, server):
    troubles = [
        [error(429, "Rate limit reached")] * 4,
        [error(500, "Oops"), error(503, "Overloaded")],
        [STALL],
        [HANG_UP],
        [Response(502, "<html>Bad Gateway</html>")],
    ]
    by_message = {}

    def respond(request):
        with server.lock:
            if request.message not in by_message:
                by_message[request.message] = troubles.pop(0) if troubles else []
            left = by_message[request.message]
        return left.pop() if left else None

    server.respond = respond
    outcome = ask("--limit", 8, "--timeout", 1)
    scored = saved(outcome).card.tasks["mood"]
    assert (scored.n, scored.score) == (8, 100)
    assert not troubles and not any(by_message.values())
    assert "status 429" in outcome.err


@pytest.mark.parametrize(
    "failure",
    [
        error(500, "Oops"),
        error(400, "This model's maximum context length is 16 tokens."),
        Response(200, {"error": {"message": "The provider returned an error"}}),
        Response(200, "<html>Sign in</html>"),
        completion("", "content_filter"),
    ],
)
def test_a_failure_is_never_the_models_error(ask, saved, server, toy, failure):
    server.respond = lambda request: failure if server.messages[1:2] == [request.message] else None
    assert nothing_saved(ask("--limit", 6), toy)

    run = saved(ask("--limit", 6, "--skip-failed"))
    assert (run.card.tasks["mood"].n, run.card.tasks["mood"].score) == (5, 100)
    assert "1 example of Mood" in run.info.notes[0]
    assert " --skip-failed --" in run.info.command

    server.seen.clear()
    server.respond = lambda request: None
    run = saved(ask("--limit", 6, "--replace"))
    assert (run.card.tasks["mood"].n, len(server.chats), run.info.notes) == (6, 1, ())


def test_an_outage_stops_the_command_and_it_resumes(ask, saved, server, toy, monkeypatch):
    monkeypatch.setattr(chat, "RETRIES", 1)
    server.respond = lambda request: error(503, "Down") if len(server.chats) > 10 else None
    assert nothing_saved(ask("--concurrency", 1), toy)
    assert len(set(server.messages)) == 10 + 3
    server.seen.clear()
    server.respond = lambda request: None
    assert saved(ask()).card.tasks["mood"].score == 100
    assert len(server.chats) == distinct_examples(toy) - 10


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_process_keeps_its_replies(ask, saved, server, toy, pytestconfig, ending):
    stalled = threading.Event()

    def respond(request):
        if len(server.chats) <= 10:
            return None
        stalled.set()
        return STALL

    server.respond = respond
    without_torch = (
        "import signal, sys; sys.modules['torch'] = sys.modules['transformers'] = None; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); "  # a background job ignores it
        "from glue_core.cli import main; main()"
    )
    flags = f"--endpoint {server.url} --tasks mood --concurrency 1 --benchmark toy".split()
    command = [sys.executable, "-c", without_torch, "predict", "tiny-chat", *flags]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stderr=subprocess.PIPE) as process:
        try:
            assert stalled.wait(120)
            process.send_signal(ending)
            assert b"Traceback" not in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert not store.catalogue(toy).runs
    server.seen.clear()
    server.respond = lambda request: None
    assert saved(ask()).card.tasks["mood"].score == 100
    assert len(server.chats) == distinct_examples(toy) - 10


@pytest.mark.parametrize(
    ("response", "requests", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY[:6]}***{KEY[-4:]}"), 1, "MY_KEY"),
        (error(403, f"No access for Bearer {KEY}"), 1, "No access"),
        (error(400, f"API key {KEY[:12]}... is not valid \x1b[2J"), 1, "is not valid"),
        (error(404, "The model does not exist"), 1, "tiny-chat"),
        (error(500, "Could not load it"), 3, "tiny-chat"),
        (error(429, "Too many requests"), 3, "Try again later"),
        (error(402, "Insufficient credit"), 1, "Add credit"),
        (Response(200, "<html>Welcome</html>"), 1, "text/html"),
        (completion("positive"), 1, "only model, tiny-chat"),
    ],
)
def test_a_wrong_key_or_model_stops_at_once(ask, server, toy, with_key, response, requests, words):
    server.respond = lambda request: response
    outcome = ask(*with_key, model="tiny-chta")
    assert nothing_saved(outcome, toy)
    assert len(server.chats) == requests
    assert words in outcome.err.partition("Error: ")[2]
    assert not any(part in outcome.err for part in (KEY[:6], KEY[-4:], "\x1b"))


def test_skipping_failures_does_not_go_on_without_any_reply(ask, server, toy):
    server.respond = lambda request: error(400, "No such model")
    assert nothing_saved(ask("--skip-failed", "--concurrency", 1), toy)
    assert len(server.chats) == 3


def test_a_server_that_is_down_or_elsewhere_is_named(ask, server, toy):
    assert "ends in /v1" in ask(url=server.url.replace("v1", "api")).err
    server.shutdown()
    server.server_close()
    outcome = ask()
    assert nothing_saved(outcome, toy)
    assert f"{server.url} cannot be reached" in outcome.err
    assert "retrying" not in outcome.err


def test_the_key_is_sent_but_never_kept_or_printed(ask, saved, server, with_key, home):
    server.respond = lambda request: completion(f"positive {KEY}", model=f"tiny-chat {KEY}")
    outcome = ask("--limit", 3, "--json", *with_key)
    assert {request.headers["authorization"] for request in server.seen} == {f"Bearer {KEY}"}
    assert set(saved(outcome).predictions["mood"].raw) == {"positive [key]"}
    assert KEY not in outcome.out + outcome.err
    assert not any(KEY.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_what_is_set_for_openai_goes_to_no_other_server(ask, server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"api-key: {KEY}\nauthorization: Bearer {KEY}")
    server.respond = lambda request: error(401, "Unauthorized")
    assert "--key-env" in ask().err
    assert len(server.seen) == 2
    for request in server.seen:
        assert "authorization" not in request.headers
        assert KEY not in str(request.headers)


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://notapi.openai.com/v1", False),
    ],
)
def test_openais_key_is_chosen_only_for_openai(monkeypatch, url, is_sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    key = settings.key_for(settings.base_url(url), None)  # this sends nothing
    assert (key is not None) == is_sent
    assert KEY not in repr(key)


def test_neither_a_redirect_nor_a_proxy_gets_a_request(ask, server, toy, with_key, monkeypatch):
    with chat_server() as other:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        moved = Response(307, {}, {"location": f"{other.url}/chat/completions?token=private"})
        server.respond = lambda request: moved
        outcome = ask(*with_key)
    assert nothing_saved(outcome, toy)
    assert (len(server.chats), other.seen) == (1, [])
    assert other.url in outcome.err
    assert "private" not in outcome.err


@pytest.mark.parametrize(
    "url",
    [
        "http://me:{key}@{host}/v1",
        "http://{host}/v1?api_key={key}",
        "http://{host}/v1#{key}",
        "http://{host}/{key}/v1",
        "{host}/v1?key={key}",
        "http://127.0.0.1:{key}/v1",
    ],
)
def test_a_url_with_a_secret_is_refused_and_not_quoted(ask, server, toy, with_key, url):
    outcome = ask(*with_key, url=url.format(key=KEY, host=f"127.0.0.1:{server.server_port}"))
    assert nothing_saved(outcome, toy)
    assert KEY not in outcome.err
    assert not server.seen


def test_a_key_that_cannot_be_used_is_not_quoted(ask, server, toy, monkeypatch):
    monkeypatch.setenv("TWO_LINES", f"{KEY}\nmore")
    for variable in (KEY, "TWO_LINES"):
        outcome = ask("--key-env", variable)
        assert nothing_saved(outcome, toy)
        assert KEY not in outcome.err
    assert not server.seen


@pytest.mark.parametrize("given", ["top_k=5", "[1]", '{"stream": true}', '{"top_p": NaN}'])
def test_a_bad_extra_body_is_refused(given):
    with pytest.raises(InputError) as refused:
        settings.extra_body(given)
    assert refused.value.notice.code == "bad_extra_body"


def test_options_that_would_change_nothing_are_refused(ask, on_toy, server):
    assert "leave out --device and --max-length" in ask("--device=cuda", "--max-length=64").err
    assert "takes --concurrency" in on_toy("predict", "some/model", "--concurrency", 2).err
    assert not server.seen


def test_a_name_in_use_costs_no_request(ask, saved, server):
    saved(ask("--limit", 1))
    server.seen.clear()
    assert ask("--name", "tiny-chat").code == 2
    assert not server.seen


def test_without_the_client_the_command_names_its_extra(ask, monkeypatch):
    monkeypatch.setattr("glue_core.models.runtime.find_spec", lambda package: None)
    said = ask().err
    assert "glueboard[endpoint]" in said
    assert "torch" not in said
