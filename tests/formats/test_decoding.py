import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from glue_core.errors import InputError
from glue_core.formats import strict
from glue_core.formats.decoding import decode, tidy_text

CELLS = st.text(st.characters(exclude_categories=["C"]), min_size=1, max_size=8)
TABLES = st.lists(CELLS, min_size=1, max_size=4).map(lambda cells: "0," + "\n1,".join(cells * 40))


@settings(max_examples=300)
@given(TABLES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
@example("0,“a”…\n1,−°±\n" * 30, "utf-8")
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode("file", text.encode(encoding))[0] == text


@pytest.mark.parametrize(
    "line", ["négatif\n", "é\nà\n", "0\xa0\n", "“yes”;1,5 €\n", "# coding: utf-8 ß\n"]
)
def test_windows_1252(line):
    for rows in (1, 2, 500):
        assert decode("file", (line * rows).encode("cp1252")) == (line * rows, "Windows-1252")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_western_utf_16_without_its_mark(encoding):
    assert tidy_text("file", "0\tnégatif\r\n".encode(encoding))[0] == "0\tnégatif\n"


def test_a_corpus_is_read_as_unicode_only():
    with pytest.raises(InputError, match=r"dev\.tsv is not valid UTF-8"):
        strict.read_frame("dev.tsv", "sentence\tlabel\nété\t1\n".encode("cp1252"))
