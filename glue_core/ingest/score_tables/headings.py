"""What a heading says of its scores: `MRPC (F1/acc)`, `MNLI-m/mm`, `cola_std`, `RTE test`."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from glue_core.benchmark import Benchmark, Task
from glue_core.ingest.readers.score_keys import CAP, COUNT, Key, parse_key
from glue_core.metrics import metric_words
from glue_core.text import squash
from glue_core.vocabulary import SPLIT_WORDS, SPLITS, TRAINER_SPLIT_WORDS

METRIC_HEADINGS = ("metric", "metrics", "metricname")
VALUE_HEADINGS = ("score", "value", "result", "performance")
_SPREADS = ("sd", "std", "stdev", "stddev", "deviation")
_SECTIONS = ("matched", "mismatched")
_FILLER = re.compile(
    r"scores?|results?|value|metrics?|set|glue|superglue|mean|avg|average|median|best|final|"
    r"overall|all|and|or|standard|corr?|correlations?|coef|coefficient|rank|x100|v2|\d+k|\d{3,}"
)
_SHORT = {
    "matthews_correlation": ("matthew", "matt", "mathews", "mcorr", "mc"),
    "pearson": ("pear", "pcc", "pcorr", "pearsons"),
    "spearmanr": ("spear", "scc", "scorr", "spearmans"),
}
_LONGEST = 4  # words in the name of a task or a metric


@dataclass(frozen=True)
class Heading:
    """What the words above a column, or beside a row, say."""

    tasks: tuple[Task, ...] = ()  # of one unit: those that it names, in its order, or else all
    sections: bool = False  # it names which of the unit's tasks are meant
    metrics: tuple[str, ...] = ()
    split: str | None = None
    trainer_split: str | None = None  # by a prefix such as `eval`, which any other word outweighs
    spread: bool = False  # the column holds standard deviations

    @property
    def unit(self) -> str:
        """The key of its task, or of the pair of sections."""
        return self.tasks[0].unit


def task_heading(text: str, benchmark: Benchmark) -> Heading | None:
    """Parse a heading, if it names a task."""
    parsed = heading(text, benchmark)
    return parsed if parsed and parsed.tasks else None


def names_metric(text: str, benchmark: Benchmark) -> bool:
    """Say whether a heading names a metric or a section, as `accuracy_mm` does."""
    units = [unit for unit, tasks in benchmark.scored.items() if len(tasks) > 1]
    readings = (heading(f"{unit} {text}", benchmark) for unit in ("", *units))
    return any(parsed and (parsed.metrics or squash(text) in _SECTIONS) for parsed in readings)


def names_scores(text: str, benchmark: Benchmark) -> bool:
    """Say whether a heading could stand above scores: `RTE`, `F1`, `dev`, `std` or `Score`."""
    parsed = heading(text, benchmark)
    if parsed and (parsed.tasks or parsed.split or parsed.spread):
        return True
    return squash(text) in VALUE_HEADINGS or names_metric(text, benchmark)


def count_heading(text: str, benchmark: Benchmark) -> Key | None:
    """Parse the heading of a number of examples or a limit, such as `n`, `rte_n` or `limit`."""
    key = parse_key(re.sub(r"(?i)^(number|no\.?) of ", "", text), benchmark)
    # In a table, these may as well be a model's size, or a sum of scores.
    is_vague = squash(text) in ("size", "total")
    return key if key and key.metric in (COUNT, CAP) and not is_vague else None


@lru_cache(maxsize=4096)
def heading(text: str, benchmark: Benchmark) -> Heading | None:
    """Parse a heading. None if a word is unknown: `cola_loss` and `SST-5` are not our scores."""
    if len(text) > 100:
        return None
    rest, parsed = words(text), Heading()
    while rest:
        for length in range(min(len(rest), _LONGEST), 0, -1):
            if longer := _with_word(parsed, "".join(rest[:length]), benchmark):
                parsed = longer
                break
        else:
            if not _FILLER.fullmatch(rest[0]):
                return None
        rest = rest[length:]
    return parsed


def words(text: str) -> list[str]:
    """Split a heading into words, without LaTeX's commands and footnotes."""
    text = re.sub(r"(?i)['’]s\b|\\[a-z]+|\^\S+|[¹²³⁰⁴-⁹]", " ", text)
    text = re.sub(r"\d[\d.,]*k\b|\d+,\d{3}", " 1k ", unicodedata.normalize("NFKC", text).casefold())
    return re.findall(r"[^\W_]+", re.sub(r"±\s*(sd|std)\b", "", text))


def _with_word(parsed: Heading, word: str, benchmark: Benchmark) -> Heading | None:
    tasks = benchmark.spellings.get(word)
    if not tasks and parsed.tasks:  # `mm` after `MNLI`
        tasks = benchmark.spellings.get(squash(parsed.unit) + word)
    if tasks:
        if parsed.tasks and parsed.unit != tasks[0].unit:
            return None
        if len(tasks) > 1 or tasks[0].key == tasks[0].unit:
            return parsed if parsed.tasks else replace(parsed, tasks=tasks)
        named = (*(parsed.tasks if parsed.sections else ()), *tasks)
        return replace(parsed, tasks=tuple(dict.fromkeys(named)), sections=True)
    if metric := _metric_words(benchmark, parsed.tasks[:1]).get(word):
        return replace(parsed, metrics=tuple(dict.fromkeys((*parsed.metrics, metric))))
    if word in _SPREADS:
        return replace(parsed, spread=True)
    if word in SPLIT_WORDS and parsed.split in (None, SPLIT_WORDS[word]):
        return replace(parsed, split=SPLIT_WORDS[word])
    if TRAINER_SPLIT_WORDS.get(word) in SPLITS:
        return replace(parsed, trainer_split=TRAINER_SPLIT_WORDS[word])
    return None


@lru_cache(maxsize=64)
def _metric_words(benchmark: Benchmark, tasks: tuple[Task, ...]) -> dict[str, str]:
    known = metric_words() | {word: key for key, words in _SHORT.items() for word in words}
    known.pop("evalaccuracy", None)  # as two words, it also names a split
    for task in tasks:
        known |= {squash(name): key for key, name in task.metric_names.items()}
        if task.kind == "regression":  # as in `STS-B (P/S)`
            known |= {key[0]: key for key in task.metrics if key in _SHORT}
    return known
