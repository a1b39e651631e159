"""Frozen vectors for a sentence: word vectors, contextual token vectors, or one embedding."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from glue_core.errors import InputError
from glue_core.models import loading
from glue_core.models.cache import Advance, Cache, Texts, Vector, fill
from glue_core.models.checkpoint import Checkpoint
from glue_core.models.runtime import Runtime
from glue_core.notices import fix

_WORD = re.compile(r"\w+(?=n't)|n't|'(?:s|re|ve|ll|d|m)\b|\w+|\S")


@dataclass(frozen=True)
class Vectors:
    """`of(sentences)` gives a tokens-by-width matrix for each; `identity` says which vectors."""

    of: Callable[[Sequence[str]], list[Vector]]
    width: int
    identity: tuple[object, ...]
    description: str
    parameters: int


def from_glove(path: Path, sentences: Sequence[str]) -> Vectors:
    """Word vectors from a GloVe-format text file; a word that it lacks is all zeros."""
    words = {sentence: _WORD.findall(sentence) for sentence in sentences}
    wanted = {form for found in words.values() for word in found for form in (word, word.lower())}
    vectors, size, checksum = _read_glove(path, wanted)
    place = {word: i + 1 for i, word in enumerate(vectors)}
    table = np.stack(list(vectors.values()))
    table = np.vstack([np.zeros_like(table[0]), table])
    tokens = {
        sentence: [place.get(word) or place.get(word.lower(), 0) for word in found]
        for sentence, found in words.items()
    }
    description = f"word vectors from {path.name} (sha256:{checksum})"
    vectors_of = _look_up(table, tokens)
    return Vectors(vectors_of, table.shape[1], (checksum,), description, size * table.shape[1])


def from_embedding_table(checkpoint: Checkpoint, sentences: Sequence[str]) -> Vectors:
    """Word-piece vectors: a pretrained model's input embeddings, without its layers."""
    encoder = _load_encoder(checkpoint, Runtime())
    network = getattr(encoder[0], "auto_model", None)
    if network is None:
        raise InputError(
            f"{checkpoint.name} is not a transformer, so its embedding table cannot be read.",
            fix("For another model,", encoder=None),
            fix("For a GloVe file,", word_vectors=None),
        )
    table = network.get_input_embeddings().weight.detach().numpy()
    # Tables differ in scale a hundredfold; this lets one learning rate suit them all.
    table = table / table.std()
    pieces = encoder.tokenizer(list(sentences), add_special_tokens=False, verbose=False).input_ids
    return Vectors(
        _look_up(table, dict(zip(sentences, pieces, strict=True))),
        table.shape[1],
        ("table", checkpoint.revision),
        f"the embedding table of {checkpoint.name}",
        table.size,
    )


def averaged(words: Vectors) -> Vectors:
    """The continuous bag of words: one mean vector a sentence."""
    means: dict[str, Vector] = {}

    def of(sentences: Sequence[str]) -> list[Vector]:
        fresh = [sentence for sentence in sentences if sentence not in means]
        for sentence, matrix in zip(fresh, words.of(fresh), strict=True):
            means[sentence] = matrix.mean(axis=0, keepdims=True).astype(np.float16)
        return [means[sentence] for sentence in sentences]

    return replace(words, of=of, identity=("mean", *words.identity))


def from_encoder(
    checkpoint: Checkpoint,
    sentences: Sequence[str],
    *,
    by_token: bool,
    runtime: Runtime,
    folder: Path,
    advance: Advance,
) -> Vectors:
    """A frozen encoder's last-layer token vectors, or its sentence embedding.

    Vectors stay on disk and are read a batch at a time: a corpus of token vectors is gigabytes.
    """
    encoder = _load_encoder(checkpoint, runtime)
    identity = (checkpoint.revision, runtime.precision)
    tokens = Cache.at(folder, "tokens", *identity, dtype="float16")
    embeddings = Cache.at(folder, "sentences", *identity, dtype="float16")

    def answer(batch: list[Texts]) -> list[Vector]:
        texts = [text for (text,) in batch]
        outputs = encoder.encode(texts, batch_size=len(texts), output_value=None)
        pooled = [_unit_scale(_numpy(output["sentence_embedding"])) for output in outputs]
        if not by_token:
            return pooled
        # The same pass gives both, which spares a later sentence-encoder run all of its work.
        embeddings.write(dict(zip(batch, pooled, strict=True)))
        return [_numpy(o["token_embeddings"][o["attention_mask"].bool()]) for o in outputs]

    def measure(batch: list[Texts]) -> list[int]:
        if not callable(encoder.tokenizer):
            return [len(text.split()) for (text,) in batch]
        return [
            len(ids) for ids in encoder.tokenizer([t for (t,) in batch], verbose=False).input_ids
        ]

    if by_token and not hasattr(encoder[0], "auto_model"):
        raise InputError(
            f"{checkpoint.name} is not a transformer, so it has no contextual token vectors.",
            fix("For another model,", encoder=None),
        )
    cache = tokens if by_token else embeddings
    fill(
        cache,
        [(sentence,) for sentence in sentences],
        measure=measure,
        answer=answer,
        batch_tokens=runtime.batch_tokens,
        advance=advance,
    )
    width = answer([(sentences[0],)])[0].shape[-1]
    what = "contextual token vectors" if by_token else "sentence embeddings"
    return Vectors(
        lambda batch: [flat.reshape(-1, width) for flat in cache.read([(s,) for s in batch])],
        width,
        (what, *identity),
        f"{what} from {checkpoint.name}",
        sum(int(parameter.numel()) for parameter in encoder.parameters()),
    )


def _load_encoder(checkpoint: Checkpoint, runtime: Runtime) -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    loading.silence_transformers()
    options = {"dtype": getattr(torch, runtime.precision), "use_safetensors": True}
    try:
        return SentenceTransformer(
            str(checkpoint.folder), device=runtime.device, model_kwargs=options
        )
    except loading.LOAD_ERRORS as error:
        raise loading.unloadable(checkpoint, error) from error


def _look_up(
    table: Vector, tokens: dict[str, list[int]]
) -> Callable[[Sequence[str]], list[Vector]]:
    blank = np.zeros_like(table[:1])
    return lambda batch: [table[tokens[text]] if tokens[text] else blank for text in batch]


def _numpy(tensor: Any) -> Vector:
    return np.asarray(tensor.detach().float().cpu())


def _unit_scale(vector: Vector) -> Vector:
    """Components of size about 1: at unit length, `u*v` is too small to learn from."""
    return vector / max(float(np.sqrt(np.mean(vector**2))), 1e-12)


def _read_glove(path: Path, wanted: set[str]) -> tuple[dict[str, Vector], int, str]:
    """The vectors of the `wanted` words, the file's word count, and its checksum."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the word vectors as GloVe-format text.")
    vectors: dict[str, Vector] = {}
    checksum, width, size = hashlib.sha256(), 0, 0
    with path.open("rb") as file:
        for number, raw in enumerate(file, start=1):
            checksum.update(raw)
            line = raw.decode("utf-8-sig", errors="replace").rstrip("\r\n ")
            # word2vec and fastText text files open with their two sizes.
            if not line or (number == 1 and re.fullmatch(r"\d+ \d+", line)):
                continue
            width, size = width or line.count(" "), size + 1
            try:
                if not width or line.count(" ") < width:
                    raise ValueError(f"it has {line.count(' ')} numbers")
                if size == 1 or line.partition(" ")[0] in wanted:
                    # From the right, since a few of GloVe 840B's words hold spaces.
                    word, *numbers = line.rsplit(" ", width)
                    vector = np.array(numbers, dtype=np.float32)
                    if not np.isfinite(vector).all():
                        raise ValueError("a number is not finite")
                    if word in wanted:
                        vectors.setdefault(word, vector)
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}: {str(error)[:80]}. Expected a word and "
                    f"{width or 'its'} numbers, separated by spaces. Unzip the file if it is "
                    "compressed, or download it again if it is incomplete."
                ) from error
    if not vectors:
        raise InputError(
            f"{path} has no vector for any word in the data. Give English word vectors."
        )
    return vectors, size, checksum.hexdigest()[:16]
