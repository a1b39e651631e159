"""Read the prompts and label words that turn a task into a question for a language model."""

import string
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError
from glue_core.records import Record

STYLES = ("t5", "instruct")


class Prompt(Record):
    """One entry of prompts.toml, which explains the keys."""

    template: str = ""
    answers: dict[str, str] | tuple[str, ...] = ()
    mean: bool = False
    majority: str = ""


@dataclass(frozen=True)
class Question:
    """A template over named inputs, and the answers to choose from."""

    template: str
    inputs: tuple[str, ...]
    answers: tuple[str, ...]
    labels: tuple[str, ...] = ()  # what each answer stands for, if they are a prompt's own words


def read_prompts(style: str, benchmark: Benchmark) -> dict[str, Prompt]:
    """The prompts of a built-in style, or of a user's file with one `[TASK]` table a task."""
    if style in STYLES:
        shipped = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        tables = shipped[style].get(benchmark.key, {})
    else:
        try:
            tables = tomllib.loads(Path(style).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(
                f"The prompts {style} could not be read ({error}). Give t5, instruct or a file."
            ) from error
    try:
        prompts = TypeAdapter(dict[str, Prompt]).validate_python(tables)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{style}, at {'.'.join(map(str, first['loc'][:2]))}: {first['msg']}. Each [TASK] "
            "table needs a template and its answers."
        ) from error
    for name, prompt in prompts.items():
        if not prompt.majority and (fault := _fault(benchmark.task(name), prompt)):
            raise InputError(f"{style}, [{name}]: {fault}")
    return {benchmark.task(name).key: prompt for name, prompt in prompts.items()}


def question(prompt: Prompt, task: Task) -> Question:
    """With answers in the order of the labels of the task that the prompt is written for."""
    words = prompt.answers
    answers = tuple(words[label] for label in task.labels) if isinstance(words, dict) else words
    return Question(prompt.template, task.inputs, answers, task.labels)


def chat_message(task: Task, asked: Question, texts: Sequence[str]) -> str:
    """Write what a chat model is sent for one example: the prompt, and how to reply."""
    prompt = asked.template.format(**dict(zip(asked.inputs, texts, strict=True)))
    if task.labels:
        return f"{prompt}\nReply with only one of these: {'; '.join(asked.answers)}."
    if task.kind == "regression":
        within = " from {:g} to {:g}".format(*task.bounds) if task.bounds else ""
        return f"{prompt}\nReply with only one number{within}."
    return f"{prompt}\nReply with only the answer."


def _fault(task: Task, prompt: Prompt) -> str | None:
    wanted = " and ".join(f"{{{column}}}" for column in task.inputs)
    try:
        fields = {field for _, field, _, _ in string.Formatter().parse(prompt.template)} - {None}
    except ValueError as error:
        return f"the template is malformed ({error}). For a literal brace, write it twice."
    if not fields or not fields <= set(task.inputs):
        return f"the template must use {task.name}'s inputs, {wanted}, and no other."
    if task.kind == "regression":
        numbers = isinstance(prompt.answers, tuple) and all(map(_is_number, prompt.answers))
        good = numbers and len(prompt.answers) > 1
        return None if good else 'answers must list numbers as text, such as ["0", "1", "2"].'
    if not isinstance(prompt.answers, dict) or set(prompt.answers) != set(task.labels):
        return f"answers must give the words for each of {', '.join(task.labels)}."
    return None


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal()
