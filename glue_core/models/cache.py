"""Keep a model's outputs on disk, by input text, so that interrupted work resumes."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.errors import InputError
from glue_core.notices import fix

Texts = tuple[str, ...]
"""One model input: a text, or a pair of them."""

Vector = NDArray[np.floating[Any]]
Advance = Callable[[int, int], None]
"""Called with the work done and the work in all."""


@dataclass(frozen=True)
class Cache:
    """One file of outputs. SQLite commits are atomic, so a kill loses one batch at most."""

    path: Path
    dtype: str = "float32"

    @classmethod
    def at(cls, folder: Path, *settings: object, dtype: str = "float32") -> "Cache":
        """The cache for everything, other than the text, that an output depends on."""
        return cls(folder / f"{digest([dtype, *settings]).hex()}.sqlite", dtype)

    def read(self, inputs: Sequence[Texts]) -> list[Vector]:
        """The flat vector kept for each input."""
        kept = self.read_bytes(inputs)
        return [np.frombuffer(kept[texts], self.dtype) for texts in inputs]

    def read_bytes(self, inputs: Sequence[Texts]) -> dict[Texts, bytes]:
        """Give the outputs of those inputs that have one."""
        query = "SELECT vector FROM outputs WHERE key = ?"
        with self._connect() as db:
            rows = {texts: db.execute(query, (digest(texts),)).fetchone() for texts in inputs}
        return {texts: row[0] for texts, row in rows.items() if row}

    def lacks(self, inputs: Sequence[Texts]) -> list[Texts]:
        """List the inputs that have no output yet."""
        with self._connect() as db:
            keys = {key for (key,) in db.execute("SELECT key FROM outputs")}
        return [texts for texts in inputs if digest(texts) not in keys]

    def write(self, outputs: dict[Texts, Vector]) -> None:
        """Store the vectors for some inputs."""
        self.write_bytes({texts: v.astype(self.dtype).tobytes() for texts, v in outputs.items()})

    def write_bytes(self, outputs: dict[Texts, bytes]) -> None:
        """Store the outputs for some inputs."""
        rows = [(digest(texts), output) for texts, output in outputs.items()]
        with self._connect() as db:
            db.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=600)) as db, db:
                db.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, vector BLOB)")
                yield db
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"The cache {self.path} cannot be used ({error}). Free some space and check its "
                "permissions, or delete it. Everything in it can be computed again."
            ) from error


def fill(
    cache: Cache,
    inputs: Sequence[Texts],
    *,
    measure: Callable[[list[Texts]], list[int]],
    answer: Callable[[list[Texts]], Sequence[Vector]],
    batch_tokens: int,
    advance: Advance,
    padded: bool = True,
) -> None:
    """Ask the model, once each, about the inputs that the cache lacks."""
    distinct = list(dict.fromkeys(inputs))
    missing = cache.lacks(distinct)
    done = len(distinct) - len(missing)
    advance(done, len(distinct))
    lengths = measure(missing) if missing else []
    for batch in batches_by_length(lengths, batch_tokens, padded=padded):
        asked = [missing[i] for i in batch]
        outputs = answer(asked)
        if not all(np.isfinite(output).all() for output in outputs):
            raise InputError(
                "The model's output is NaN or infinite. The weights may be damaged.",
                fix("If it ran in float16,", precision="bfloat16"),
            )
        cache.write(dict(zip(asked, outputs, strict=True)))
        done += len(asked)
        advance(done, len(distinct))


def batches_by_length(
    lengths: Sequence[int], batch_tokens: int, *, padded: bool = True
) -> Iterator[list[int]]:
    """Positions in batches of like length, each within `batch_tokens` once padded.

    The longest come first, so that a batch too big for memory fails at once. Unless they may be
    `padded`, a batch's inputs all have the same length.
    """
    order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    start = 0
    while start < len(order):
        longest = lengths[order[start]]
        fitting = order[start : start + max(1, batch_tokens // max(1, longest))]
        batch = [i for i in fitting if padded or lengths[i] == longest]
        yield batch
        start += len(batch)


def digest(parts: Sequence[object]) -> bytes:
    """Hash values into a key of 16 bytes."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()[:16]
