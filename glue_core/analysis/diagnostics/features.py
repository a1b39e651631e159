"""What can be said of each row without a model: its words, length, overlap, negation and so on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from glue_core import datasets, paths
from glue_core.benchmark import Task

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Mask = NDArray[np.bool_]

MIN_ROWS = 20  # of a slice that is worth a search
COMMON = 0.02  # of the rows: a rarer word is mostly the topic of a few texts
NARROWER = 0.8  # two features that keep more of either one's rows only say that one again
MOST_VALUES = 30  # of a facet, such as the gold label
_LETTERS = r"\pL\pM\pN"
_NOT = "n't"
_ENDINGS = "'(?:s|re|ll|ve|d|m)"  # of John's and we're
_NOT_A_WORD = rf"{_ENDINGS}\b|\B'|'\B|[^{_LETTERS}\s']+"
_NEGATIONS = ("no", "not", "never", "none", "nobody", "nothing", "neither", "nor", "cannot")
GOLD, GENRE = "Gold label", "Genre"


@dataclass(frozen=True)
class Slice:
    """The rows that hold a word, if one is given, and have all the named features."""

    word: str = ""
    features: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """Its word and features, joined by `and`."""
        return " and ".join([*([f"the word “{self.word}”"] if self.word else []), *self.features])


@dataclass(frozen=True, eq=False)
class Features:
    """The words and features of a split's rows, and the slices that they define."""

    text: "pa.Array[Any]"  # a row's inputs, joined
    vocabulary: dict[str, int]
    occurrences: "csr_array[np.bool_]"  # words by rows
    facets: dict[str, dict[str, Mask]]  # such as length, each with its features
    phrases: dict[str, str]  # each feature in plain words
    slices: tuple[Slice, ...]  # the candidates of a search
    combined: Mask  # which candidates join two features
    held_out: Mask  # the rows that a search does not see
    members: "csr_array[np.float64]"  # candidates by the other rows

    @property
    def named(self) -> dict[str, Mask]:
        """The rows that have each feature, by its name."""
        return {name: mask for facet in self.facets.values() for name, mask in facet.items()}

    def mask(self, chosen: Slice) -> Mask:
        """Mark the rows of a slice."""
        mask = np.ones(len(self.text), bool)
        if chosen.word:
            mask &= self.containing(chosen.word, whole_words=True)
        for name in chosen.features:
            mask &= self.named[name]
        return mask

    def containing(self, typed: str, *, whole_words: bool = False) -> Mask:
        """Mark the rows with this text, whatever its letter case, spaces and apostrophes."""
        typed = _closed_up(pa.array([typed]))[0].as_py()
        is_ending = typed.lower().startswith(_NOT)
        place = self.vocabulary.get(typed.lower())
        if whole_words and place is not None and not is_ending:
            return np.asarray(self.occurrences[[place]].toarray()[0])
        words = typed.split()
        pattern = r"[^\S\n]+".join(map(re.escape, words))
        if whole_words and words:
            before = rf"(^|[^{_LETTERS}])" if words[0][0].isalnum() and not is_ending else ""
            after = rf"($|[^{_LETTERS}])" if words[-1][-1].isalnum() else ""
            pattern = before + pattern + after
        return np.asarray(pc.match_substring_regex(self.text, pattern, ignore_case=True))

    def describe(self, chosen: Slice) -> str:
        """Describe a slice to follow `examples` in a sentence: `that contain a negation`."""
        word = [f"that contain “{chosen.word}”"] if chosen.word else []
        return " and ".join([*word, *(self.phrases[name] for name in chosen.features)])


def second_half(rows: int, clusters: NDArray[np.intp] | None) -> Mask:
    """Mark the rows that a search for slices does not see. They are the same for every model."""
    units = np.arange(rows) if clusters is None else clusters
    return np.asarray(np.random.default_rng(0).permutation(units.max() + 1)[units] % 2 == 1)


def features(task: Task, split: str) -> Features:
    """Give the features of a split's rows. That needs its public labels."""
    split = task.split_name(split)
    return _features(task, split, datasets.labels_stamp(task, split), paths.home())


@lru_cache(maxsize=32)
def _features(task: Task, split: str, _stamp: str | None, _home: Path) -> Features:
    from scipy import sparse

    frame = datasets.load(task, split)
    n = len(frame)
    texts = [_closed_up(pa.array(frame[column], pa.string())) for column in task.inputs]
    vocabulary, lengths, by_input = _index_words(texts)
    occurrences = sum(by_input[1:], by_input[0])
    gold = datasets.gold(task, split)
    held_out = second_half(n, gold.clusters if gold else None)

    def having(flags: list[bool]) -> Mask:
        rows = np.zeros(n, bool)
        rows[occurrences[np.flatnonzero(flags)].indices] = True
        return rows

    facets: dict[str, dict[str, Mask]] = {}
    phrases: dict[str, str] = {}

    def add(facet: str, name: str, phrase: str, values: dict[str, Mask]) -> None:
        """A feature for each value. Its name is what addresses and JSON hold."""
        for value, mask in values.items():
            facets.setdefault(facet, {})[name.format(value)] = mask
            phrases[name.format(value)] = phrase.format(value)

    add("Length", "{} words", "that have {} words", _bands(lengths))
    if len(by_input) > 1:
        first, last = by_input[0], by_input[-1]
        shared = (first * last).sum(axis=0) / np.maximum(last.sum(axis=0), 1)
        overlap = _bands(np.rint(100 * shared))
        add("Word overlap", "{}% overlap", "that share {}% of their words", overlap)
    negated = having([word in _NEGATIONS or word.endswith(_NOT) for word in vocabulary])
    add("Negation", "{} negation", "that contain {} negation", {"a": negated, "no": ~negated})
    numbered = having([word[:1].isdigit() for word in vocabulary])
    add("Numbers", "{} number", "that contain {} number", {"a": numbered, "no": ~numbered})
    labels = frame["label"].to_numpy()
    if task.kind == "regression":
        add(GOLD, "gold {}", "whose true score is {}", _bands(labels))
    elif task.labels:
        commonest = sorted(np.argsort(-np.bincount(labels), kind="stable")[:MOST_VALUES])
        classes = {task.labels[i]: labels == i for i in commonest}
        add(GOLD, "gold {}", "whose true label is “{}”", classes)
    if "genre" in frame:
        named = sorted(set(frame["genre"]))[:MOST_VALUES]
        genres = {genre: (frame["genre"] == genre).to_numpy() for genre in named}
        add(GENRE, "genre {}", "whose genre is {}", genres)
    facets = {
        name: kept
        for name, facet in facets.items()
        if len(kept := {key: mask for key, mask in facet.items() if mask.any()}) > 1
    }
    searched = np.flatnonzero(~held_out)
    halves = [
        {(name,): mask[searched] for name, mask in facet.items()}
        for title, facet in facets.items()
        if title != GENRE  # where a text came from is nothing to act on
    ]
    masks: dict[tuple[str, ...], Mask] = {key: mask for f in halves for key, mask in f.items()}
    for facet, other in combinations(halves, 2):
        for (a, x), (b, y) in product(facet.items(), other.items()):
            if np.count_nonzero(x & y) <= NARROWER * min(np.count_nonzero(x), np.count_nonzero(y)):
                masks[a + b] = x & y
    frequent = np.flatnonzero(np.diff(occurrences.indptr) >= max(MIN_ROWS, COMMON * n))
    common = [i for i in frequent if len(vocabulary[i]) > 1 and vocabulary[i][0].isalpha()]
    by_features = sparse.csr_array(
        np.array(list(masks.values())).reshape(len(masks), len(searched))
    )
    by_word = occurrences[common][:, searched]
    slices = (*(Slice(vocabulary[i]) for i in common), *(Slice("", key) for key in masks))
    return Features(
        text=pc.binary_join_element_wise(*texts, "\n"),
        vocabulary={word: i for i, word in enumerate(vocabulary)},
        occurrences=occurrences,
        facets=facets,
        phrases=phrases,
        slices=slices,
        combined=np.array([len(candidate.features) > 1 for candidate in slices], bool),
        held_out=held_out,
        members=sparse.vstack([by_word, by_features], format="csr", dtype=np.float64),
    )


def _closed_up(texts: Any) -> Any:
    """Write contractions in one way. SST-2 has `does n't`, and MRPC `doesn 't`."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    plain = pc.replace_substring(texts, "’", "'")
    return pc.replace_substring_regex(plain, rf"(?i) +({_NOT}|'t|{_ENDINGS})\b", r"\1")


def _index_words(inputs: Sequence[Any]) -> tuple[list[str], NDArray[np.intp], list[Any]]:
    """Give the vocabulary, each row's length, and for each input a sparse mask of words by rows."""
    from scipy import sparse

    split_inputs = [_split(texts) for texts in inputs]
    encoded = pa.concat_arrays([pc.list_flatten(s) for s in split_inputs]).dictionary_encode()
    vocabulary: list[str] = encoded.dictionary.to_pylist()
    is_word = np.array([bool(word) for word in vocabulary])
    n = len(inputs[0])
    tokens, start = encoded.indices.to_numpy(), 0
    lengths, by_input = np.zeros(n, np.intp), []
    for split_texts in split_inputs:
        rows = pc.list_parent_indices(split_texts).to_numpy()
        words = tokens[start : start + len(rows)]
        start += len(rows)
        rows, words = rows[is_word[words]], words[is_word[words]]
        lengths += np.bincount(rows, minlength=n)
        shape = (len(vocabulary), n)
        by_input.append(sparse.csr_array((np.ones(len(rows), bool), (words, rows)), shape))
    return vocabulary, lengths, by_input


def _split(texts: Any) -> Any:
    return pc.utf8_split_whitespace(
        pc.replace_substring_regex(pc.utf8_lower(texts), _NOT_A_WORD, " ")
    )


def _bands(values: NDArray[Any]) -> dict[str, Mask]:
    """Quartiles, each named by its lowest and highest value."""
    band = np.searchsorted(np.unique(np.quantile(values, [0.25, 0.5, 0.75])), values)
    bands = {}
    for mask in (band == i for i in np.unique(band)):
        ends = (f"{round(end, 2):g}" for end in (values[mask].min(), values[mask].max()))
        bands["–".join(dict.fromkeys(ends))] = mask
    return bands
