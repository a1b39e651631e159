"""Write a task's examples as the requests of a batch, in the format of OpenAI's Batch API."""

import json
from collections.abc import Iterator, Mapping

from glue_core import datasets
from glue_core.benchmark import Benchmark, Task
from glue_core.benchmark.prompts import Prompt, Question, chat_message, question

# The API's limits for one input file.
MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000


def files(
    benchmark: Benchmark, task: Task, split: str, model: str, prompts: Mapping[str, Prompt]
) -> list[bytes]:
    """Write a split's requests into as many files as the API's limits need."""
    parts: list[list[bytes]] = [[]]
    size = 0
    for line in _requests(task, split, model, asked(benchmark, task, prompts)):
        if len(parts[-1]) == MAX_REQUESTS or size + len(line) > MAX_BYTES:
            parts.append([])
            size = 0
        parts[-1].append(line)
        size += len(line)
    return [b"".join(lines) for lines in parts]


def asked(benchmark: Benchmark, task: Task, prompts: Mapping[str, Prompt]) -> Question:
    """Choose a task's question: its prompt, that of the task it tests, or else its description."""
    for source in (task, benchmark.tasks[task.trains_on]):
        if (prompt := prompts.get(source.key)) and prompt.template:
            return question(prompt, source)
    lines = [task.description, *(f"{name}: " for name in task.inputs)]
    escaped = [line.replace("{", "{{").replace("}", "}}") for line in lines]
    fields = [f"{line}{{input{n}}}" for n, line in enumerate(escaped[1:])]
    names = tuple(f"input{n}" for n in range(len(task.inputs)))
    return Question("\n".join([escaped[0], *fields]).strip(), names, task.labels)


def request(name: str, model: str, text: str) -> bytes:
    """Write one line of a batch."""
    document = {
        "custom_id": name,
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": {"model": model, "messages": [{"role": "user", "content": text}]},
    }
    return json.dumps(document).encode() + b"\n"


def _requests(task: Task, split: str, model: str, task_question: Question) -> Iterator[bytes]:
    """Yield a request for each example. Its id names the row: answers come back in any order."""
    prefix = task.key if task.diagnostic else f"{task.key}-{split}"
    rows = datasets.load(task, split)[list(task.inputs)].itertuples(index=False, name=None)
    for row, texts in enumerate(rows):
        yield request(f"{prefix}-{row}", model, chat_message(task, task_question, texts))
