"""Read Inspect's logs: one JSON document, or an `.eval` file, which is a zip of JSON documents.

Both are plain, so Inspect's own library is not needed, and nothing that a log names is opened.
"""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from string import ascii_uppercase
from typing import Any, NamedTuple

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.table import NotResultsError, cells_of, quoted, tabulate
from glue_core.ingest import naming, parts
from glue_core.ingest.parts import Records, Scores
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.readers.results import scores_in
from glue_core.notices import Notice, notice
from glue_core.text import counted

TOOL = "Inspect"
_ZSTANDARD = 93  # a zip's number for that compression
_LAST_MESSAGES = 4  # of the user's, among which is the example; a few-shot chat has many
_OPENING_KEYS = (b'"status"', b'"eval"', b'"run_id"', b'"task_id"')
_VERDICTS = {"C": 1, "I": 0, "N": 0, "1": 1, "0": 0, "1.0": 1, "0.0": 0, "True": 1, "False": 0}
_LETTER = re.compile(r"(?:\bANSWER\W{0,4}:|\A)\W{0,8}([A-Z])\W{0,8}$", re.I | re.M)


class _Part(BaseModel):
    """Only the fields that are read are declared. The others are skipped while parsing."""

    model_config = ConfigDict(defer_build=True)


class _Content(_Part):
    type: str
    text: str = ""


class _Message(_Part):
    role: str
    content: str | list[_Content]


class _Completion(_Part):
    message: _Message
    stop_reason: str = ""


class _Output(_Part):
    choices: list[_Completion] = []
    completion: str = ""


class _Score(_Part):
    value: Any = None
    answer: str | None = None


class _Error(_Part):
    message: str = ""


class _Sample(_Part):
    id: int | str
    epoch: int
    input: str | list[_Message]
    target: str | list[str] = ""
    choices: list[str] | None = None
    messages: list[_Message] = []
    output: _Output | None = None
    scores: dict[str, _Score] | None = None
    error: _Error | None = None
    attachments: dict[str, str] = {}


class _Dataset(_Part):
    name: str | None = None
    sample_ids: list[int | str] | None = None
    shuffled: bool | None = None


class _Config(_Part):
    epochs: int | None = None


class _Eval(_Part):
    task: str
    model: str
    dataset: _Dataset
    config: _Config


class _Metrics(_Part):
    reducer: str | None = None
    metrics: dict[str, _Score] = {}


class _Results(_Part):
    completed_samples: int = 0
    scores: list[_Metrics] = []


class _Log(_Part):
    status: str = "started"
    spec: _Eval = Field(alias="eval")
    results: _Results | None = None
    samples: list[_Sample] | None = None


class _Row(NamedTuple):
    """What is kept of a sample."""

    id: int | str
    epoch: int
    prompt: str
    reply: str
    target: str
    verdict: int | None
    choices: list[str]
    letter: str  # of the choice that the model made


def read(file: OpenFile, benchmark: Benchmark) -> list[Records] | list[Scores] | None:
    """Read the answers of each epoch, or the scores if the log has no samples."""
    try:
        if file.name.casefold().endswith(".eval") and file.data.startswith(b"PK"):
            log, rows = _read_zip(file)
        elif all(key in file.data[:2000] for key in _OPENING_KEYS):
            log = _Log.model_validate_json(file.data)
            rows = [_row(sample) for sample in log.samples or ()]
        else:
            return None
    except ValidationError as error:
        raise _damaged(file.name) from error
    if log.status != "success":  # the errors are what stopped it, or were cancelled with it
        rows = [row for row in rows if not row.reply.startswith(parts.FAILED)]
    if not rows:
        return _scores(file.name, log, benchmark)
    order = {sample_id: n for n, sample_id in enumerate(log.spec.dataset.sample_ids or ())}
    epochs = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.epoch, order.get(row.id, 0))):
        epochs[row.epoch].append(row)
    return [
        Records(
            tabulate(file.name, f"{TOOL} log", _columns(epoch_rows, log.spec.dataset), "sample"),
            TOOL,
            task_name=_task_name(log.spec, benchmark),
            seed=str(epoch) if len(epochs) > 1 else None,
            about={"model": log.spec.model},
            notices=tuple(_notices(file.name, log, epoch_rows)),
        )
        for epoch, epoch_rows in epochs.items()
    ]


def _read_zip(file: OpenFile) -> tuple[_Log, list[_Row]]:
    """Samples are unpacked one at a time, and most of each is dropped."""
    if file.data.count(b"PK\x01\x02") > limits.MAX_LOG_SAMPLES:  # as `archives.open_zip` counts
        raise _too_large(file.name)
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        members = {member.filename: member for member in archive.infolist()}
        # A log that is still being written has no header yet.
        header = members.get("header.json") or members["_journal/start.json"]
        samples = [m for name, m in members.items() if re.fullmatch(r"samples/.+\.json", name)]
        sizes = [member.file_size for member in (header, *samples)]
        room = min(limits.MAX_MEMBER_BYTES, limits.MAX_LOG_RATIO * len(file.data))
        if sum(sizes) > room or max(sizes) > limits.MAX_SAMPLE_BYTES:
            raise _too_large(file.name)
        log, rows, kept = _Log.model_validate_json(_unpacked(archive, header)), [], 0
        for member in samples:
            row = _row(_Sample.model_validate_json(_unpacked(archive, member)))
            kept += sum(map(len, (row.prompt, row.reply, row.target, *row.choices)))
            if kept > limits.MAX_UNPACKED_BYTES:
                raise _too_large(file.name)
            rows.append(row)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise _damaged(file.name) from error
    return log, rows


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than the size in the listing, which may lie."""
    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(member) as stream:
            return stream.read(member.file_size)
    # zipfile knows Zstandard only from Python 3.14, so it hands the packed bytes to Arrow.
    packed = copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC  # it is that of the unpacked bytes
    content: bytes = pa.decompress(archive.read(packed), member.file_size, "zstd", asbytes=True)
    if member.compress_type != _ZSTANDARD or zlib.crc32(content) != member.CRC:
        raise zipfile.BadZipFile
    return content


def _row(sample: _Sample) -> _Row:
    def text_of(content: str | list[_Content]) -> str:
        """Without the model's reasoning. A long text may be saved once, as an attachment."""
        texts = (
            [content]
            if isinstance(content, str)
            else [part.text for part in content if part.type == "text"]
        )
        # Each is taken once, so that repeated references cannot multiply the text.
        attached = (text.removeprefix("attachment://") for text in dict.fromkeys(texts))
        return "\n".join(sample.attachments.get(text, text) for text in attached)

    # The messages have the input after any template, which may add a second sentence.
    inputs = [] if isinstance(sample.input, str) else sample.input
    messages = [m for m in sample.messages or inputs if m.role == "user"][-_LAST_MESSAGES:]
    prompt = "\n".join(text_of(message.content) for message in messages)
    if not prompt and isinstance(sample.input, str):
        prompt = text_of(sample.input)

    output = sample.output or _Output()
    reply = text_of(output.choices[0].message.content if output.choices else output.completion)
    score = next(iter((sample.scores or {}).values()), _Score())
    verdict = _VERDICTS.get(str(score.value))
    letter = ""
    if sample.choices and score.answer is not None and len(score.answer) < 2:
        letter = score.answer.upper()
    elif sample.choices and (letters := _LETTER.findall(reply)):  # no scorer looked for a letter
        letter, verdict = letters[-1].upper(), None
    stop_reason = output.choices[0].stop_reason if output.choices else ""
    if sample.error:
        reply, verdict, letter = f"{parts.FAILED} {sample.error.message}", None, ""
    elif stop_reason in (*parts.TOKEN_LIMIT, "model_length"):
        if letter and not _LETTER.match(reply.lstrip("*# \n")):
            verdict, letter = None, ""
        reply = f"{parts.CUT_OFF} {reply}"
    targets = [sample.target] if isinstance(sample.target, str) else sample.target
    target = text_of(targets[0]) if targets else ""
    return _Row(
        sample.id, sample.epoch, prompt, reply, target, verdict, sample.choices or [], letter
    )


def _columns(rows: Sequence[_Row], dataset: _Dataset) -> dict[str, Any]:
    columns: dict[str, Sequence[Any]] = {}
    if ids := _ids(rows, dataset):
        columns[parts.ID] = ids
    columns["input"] = [row.prompt for row in rows]
    columns[parts.REPLY] = [row.reply for row in rows]
    targets = [row.target for row in rows]
    if all(row.choices and (not row.target or _choice(row, row.target)) for row in rows):
        answers = [row.letter for row in rows]
        # Where each example has choices of its own, as in COPA, their letters are the labels.
        if len({frozenset(row.choices) for row in rows}) == 1:
            answers = [_choice(row, row.letter) for row in rows]
            targets = [_choice(row, row.target) for row in rows]
        columns[parts.ANSWER] = answers
    if set(targets) - {"", "-1"}:  # a test set has none
        columns[parts.TARGET] = targets
        columns[parts.VERDICT] = [row.verdict for row in rows]
    return {heading: cells_of(values) for heading, values in columns.items()}


def _choice(row: _Row, letter: str) -> str:
    """Inspect logs a sample's choices in the order that its letters refer to, shuffled or not."""
    return dict(zip(ascii_uppercase, row.choices, strict=False)).get(letter, "")


def _ids(rows: Sequence[_Row], dataset: _Dataset) -> list[int] | None:
    """The examples' indices. None where the ids say nothing of them, and the sentences must."""
    if not all(re.fullmatch("[0-9]{1,12}", str(row.id)) for row in rows):
        return None
    ids, logged = [int(row.id) for row in rows], dataset.sample_ids or []
    # Samples without ids are numbered from 1, after any shuffling.
    if logged and logged == list(range(1, len(logged) + 1)):
        return None if dataset.shuffled else [sample_id - 1 for sample_id in ids]
    return ids


def _task_name(spec: _Eval, benchmark: Benchmark) -> str:
    """The data set's name counts if it is another than ours, or if only it names a task."""
    task, dataset = (name.rpartition("/")[2] for name in (spec.task, spec.dataset.name or ""))
    only_dataset = naming.tasks_in(dataset, benchmark) and not naming.tasks_in(task, benchmark)
    return dataset if only_dataset or naming.is_other_data(dataset, benchmark) else task


def _notices(name: str, log: _Log, rows: Sequence[_Row]) -> Iterator[Notice]:
    if log.status != "success":
        yield notice(
            f"{name} is of an evaluation that did not finish: its status is {quoted(log.status)}. "
            f"It has {counted(len(rows), 'answer')}. To get the rest, run `inspect eval-retry`.",
            code="run_unfinished",
        )
    if failed := sum(row.reply.startswith(parts.FAILED) for row in rows):
        yield notice(
            f"{TOOL} leaves {counted(failed, 'sample')} with an error out of its score. Here each "
            "counts as wrong, so the score may be lower.",
            code="tool_skips_errors",
        )
    if cut := sum(
        bool(row.choices) and not row.letter and row.reply.startswith(parts.CUT_OFF) for row in rows
    ):
        yield notice(
            f"The token limit cut off {counted(cut, 'answer')}. Each counts as wrong here, even "
            f"if {TOOL} found a letter in it. Raise the limit, and ask again.",
            code="answers_cut_off",
        )


def _scores(name: str, log: _Log, benchmark: Benchmark) -> list[Scores]:
    """Those of the first scorer. A score such as the best of several epochs is no accuracy."""
    results = log.results or _Results()
    means = [score for score in results.scores if score.reducer in (None, "mean")]
    scores = []
    if log.status == "success" and means:
        scores = scores_in(name, {k: v.value for k, v in means[0].metrics.items()}, benchmark)
    if not scores:
        raise NotResultsError(
            f"{name} has no answers, and no {benchmark.name} metric of a finished evaluation. Its "
            f"status is {quoted(log.status)}. Run it again, and let {TOOL} log the samples.",
            code="no_samples",
        )
    return [
        replace(
            scores[0],
            format=f"{TOOL} log",
            rows=results.completed_samples // (log.spec.config.epochs or 1),
            task_name=_task_name(log.spec, benchmark),
            about={"model": log.spec.model},
        )
    ]


def _damaged(name: str) -> InputError:
    return InputError(
        f"{name} is damaged, or is not a whole log of {TOOL}'s. Give the file as {TOOL} wrote it.",
        code="damaged_file",
    )


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to too much. A log may have {limits.MAX_LOG_SAMPLES:,} samples, and "
        f"unpack to {limits.MAX_LOG_RATIO} times its size, up to "
        f"{limits.MAX_MEMBER_BYTES // limits.MB:,} MB. Give a table of its ids and replies.",
        code="too_large",
    )
