"""Put a job's examples to an endpoint, and read the answers in its replies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from glue_core import backbones
from glue_core.benchmark import Task
from glue_core.benchmark.prompts import Question, chat_message, read_prompts
from glue_core.datasets import batch
from glue_core.errors import InputError
from glue_core.formats.table import cells_of
from glue_core.ingest.free_text import extract, own_words
from glue_core.ingest.parts import CUT_OFF
from glue_core.models.endpoint.asking import Requests
from glue_core.models.endpoint.chat import Reply
from glue_core.models.endpoint.settings import Endpoint
from glue_core.models.job import Job, Outcome, no_prompt
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import INVALID, Predictions, folded
from glue_core.store import ModelInfo
from glue_core.text import counted, first_few, listed

MOST_UNASKED = 2000  # examples of a task that the user has not named


def run(
    job: Job,
    endpoint: Endpoint,
    style: str | None,
    say: Callable[[str], None],
    *,
    skip_failed: bool = False,
) -> Outcome:
    """Answer each task with the requests that `data export` writes for a batch."""
    prompts = read_prompts(style or "instruct", job.benchmark)

    def obstacle(task: Task) -> Notice | None:
        written = [prompts[key] for key in (task.key, task.trains_on) if key in prompts]
        is_covered = any(prompt.template for prompt in written)
        return no_prompt(style) if style and not is_covered else None

    tasks, skipped = job.select(obstacle)
    if not job.named:
        _refuse_large_tasks(job, tasks)
    questions = {task: batch.asked(job.benchmark, task, prompts) for task in tasks}
    messages = {
        task: [chat_message(task, question, texts) for texts in job.rows(task)]
        for task, question in questions.items()
    }
    every = (message for task in tasks for message in messages[task])
    requests = Requests(endpoint, every, skip_failed=skip_failed)
    for line in _announcement(job, endpoint, messages, requests):
        say(line)
    requests.send(job.progress)

    predictions, left_out = {}, []
    for task in tasks:
        replies = [requests.replies.get(message) for message in messages[task]]
        if missing := replies.count(None):
            left_out.append(f"{counted(missing, 'example')} of {task.name}")
        if missing < len(replies):
            predictions[task.key] = _read(task, questions[task], replies, own_prompt=bool(style))
    notes = []
    if left_out:
        notes.append(f"{requests.failures_in_words()} So the run leaves out {listed(left_out)}.")
    if any(reply.temperature_refused for reply in requests.replies.values()):
        notes.append("The model does not take a temperature of 0, so its replies are sampled.")
    served = sorted({endpoint.quoted(reply.model) for reply in requests.replies.values()})
    is_shipped = style in (None, "instruct")
    asked_with = "zero-shot prompts" if is_shipped else f"the prompts in {Path(str(style)).name}"
    info = ModelInfo(
        description=f"A chat model asked with {asked_with}. Its answers are read from its replies.",
        model=endpoint.model,
        revision=first_few(name for name in served if name != endpoint.model),
        notes=tuple(notes),
    )
    warnings = tuple(_warnings(job, endpoint, predictions, served))
    return Outcome(predictions, skipped, info, warnings, backbones.known(endpoint.model))


def _refuse_large_tasks(job: Job, tasks: Sequence[Task]) -> None:
    sizes = {task: len(job.positions(task)) for task in tasks}
    small = [task.key for task in tasks if sizes[task] <= MOST_UNASKED]
    if len(small) == len(tasks):
        return
    fixes = [fix("To ask for all, name them:", tasks=",".join(task.key for task in tasks))]
    if small:
        fixes.insert(0, fix("For the smaller tasks,", tasks=",".join(small)))
    if job.split == "dev":
        fixes.insert(0, fix("For a sample of each task,", limit="200"))
    raise InputError(
        f"All tasks would take up to {counted(sum(sizes.values()), 'request')}, so nothing was "
        f"sent: {_sizes_in_words(sizes)}.",
        *fixes,
        code="many_requests",
    )


def _sizes_in_words(sizes: Mapping[Task, int]) -> str:
    return "; ".join(f"{task.name} {size:,}" for task, size in sizes.items())


def _announcement(
    job: Job, endpoint: Endpoint, messages: Mapping[Task, Sequence[str]], requests: Requests
) -> Iterator[str]:
    """Say what is about to be sent, and where."""
    yield f"Examples: {_sizes_in_words({task: len(own) for task, own in messages.items()})}."
    if private := [task.name for task in messages if not task.split(job.split).public]:
        yield f"The {job.split} labels of {listed(private)} are not public."
    if requests.replies:
        yield f"Replies kept from earlier: {len(requests.replies):,}, in {requests.cache.path}."
    if not requests.to_send:
        yield "No request is needed."
        return
    key = f"the key in {endpoint.key.variable}" if endpoint.key else "no key"
    yield (
        f"Sending {counted(len(requests.to_send), 'request')} for {endpoint.model} to "
        f"{endpoint.url}, {endpoint.concurrency} at a time, with {key}."
    )
    if endpoint.key and endpoint.url.scheme == "http" and not endpoint.is_local:
        yield "Warning: the URL is plain http, so the key crosses the network unencrypted."


def _read(
    task: Task, question: Question, replies: Sequence[Reply | None], *, own_prompt: bool
) -> Predictions:
    """Find the answer in each reply. An example without a reply has no prediction."""
    given = {row: reply for row, reply in enumerate(replies) if reply}
    # A task with two labels may be asked the question of a task that has three.
    as_asked = task.unfolded if len(question.answers) > len(task.labels) else task
    pairs = zip(question.answers, question.labels, strict=False) if own_prompt else ()
    words = own_words(as_asked, [f"{word}={label}" for word, label in pairs])
    texts = (f"{CUT_OFF} {reply.text}" if reply.cut_off else reply.text for reply in given.values())
    found = extract(as_asked, cells_of(texts), words)
    # A model that was still writing had not settled, and can be asked again with more room.
    is_cut_off = np.array([reply.cut_off for reply in given.values()])
    found.values[is_cut_off] = INVALID if task.labels else np.nan
    found.marks[is_cut_off] = 0
    answers = Predictions(found.values, raw=found.raw, marks=found.marks)
    if as_asked is not task:
        answers = folded(answers, task.folded_classes)
    return replace(answers, rows=np.array(list(given)))


def _warnings(
    job: Job, endpoint: Endpoint, predictions: Mapping[str, Predictions], served: Sequence[str]
) -> Iterator[Notice]:
    cut_off, hard_to_read = 0, []
    for key, answers in predictions.items():
        assert answers.raw is not None
        own_cut_off = sum(text.startswith(CUT_OFF) for text in answers.raw)
        cut_off += own_cut_off
        if answers.invalid - own_cut_off > len(answers.values) / 10:
            hard_to_read.append(job.benchmark.tasks[key].name)
    if cut_off:
        yield notice(
            f"The limit of {counted(endpoint.max_tokens, 'token')} cut off "
            f"{counted(cut_off, 'answer')}. Such an answer is unreadable.",
            fix("To ask only those again,", max_tokens=str(4 * endpoint.max_tokens)),
            code="answers_cut_off",
        )
    if hard_to_read:
        yield notice(
            f"More than a tenth of the answers on {listed(hard_to_read)} are unreadable. The "
            "Examples page lists them.",
            fix("To ask in other words,", prompts="FILE"),
            code="many_unreadable",
        )
    if len(served) > 1:
        yield notice(
            f"The replies came from several models: {first_few(served)}.", code="several_models"
        )
