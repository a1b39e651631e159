"""Read a table that no known tool wrote: delimited text, Parquet, xlsx or a NumPy array."""

from functools import lru_cache

from glue_core import formats
from glue_core.benchmark import Benchmark
from glue_core.formats import delimited
from glue_core.formats.grid import Lexicon
from glue_core.ingest import tracked
from glue_core.ingest.parts import REPLY, Records
from glue_core.ingest.readers.file import OpenFile
from glue_core.labels import BOOLEANS, SYNONYMS
from glue_core.text import squash


def read_binary(file: OpenFile, benchmark: Benchmark) -> list[Records] | None:
    """Read an array or a Parquet file, or each sheet of a workbook."""
    if file.value is not None:
        return None
    sheets = formats.read_binary(file.name, file.data, _lexicon_of(benchmark))
    if sheets and REPLY in sheets[0].names and tracked.is_saved(file.name):
        return [Records(sheets[0], "Trainer")]  # it has what a model generated, as free text
    return [Records(table) for table in sheets] or None


def read_text(file: OpenFile, benchmark: Benchmark) -> list[Records]:
    """Read any text as a table, with one row a line."""
    return [Records(delimited.read(file.name, *file.decoded, _lexicon_of(benchmark)))]


@lru_cache(maxsize=8)
def _lexicon_of(benchmark: Benchmark) -> Lexicon:
    labels = [label for task in benchmark.tasks.values() for label in task.labels]
    others = [word for table in SYNONYMS.values() for words in table.values() for word in words]
    return Lexicon(frozenset(map(squash, [*labels, *others, *BOOLEANS])))
