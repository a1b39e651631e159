"""Every relative link in the manual leads to a file, and every #anchor to a heading."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    page
    for pattern in ("README.md", "CHANGELOG.md", "docs/**/*.md", "data/**/README.md")
    for page in sorted(ROOT.glob(pattern))
]
CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.M | re.S)
CODE_SPAN = re.compile(r"`[^`]*`")
LINK = re.compile(r"]\(([^)\s]+)[^)]*\)|\b(?:src|href)=\"([^\"]+)\"")


def prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives a page's headings. A repeated one gets a number."""
    headings = re.findall(r"^#+ +(.*?) *$", prose(page), re.M)
    slugs = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {*slugs, *(f"{slug}-{n}" for slug, count in slugs.items() for n in range(1, count))}


def broken_links(page):
    broken = []
    for markdown_link, html_link in LINK.findall(CODE_SPAN.sub("", prose(page))):
        link = urlsplit(markdown_link or html_link)
        if link.scheme:
            continue
        target = page.parent / unquote(link.path) if link.path else page
        needs_heading = link.fragment and target.suffix == ".md"
        if not target.exists() or (needs_heading and unquote(link.fragment) not in anchors(target)):
            broken.append(link.geturl())
    return broken


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A run's `name`\n```sh\n# comment\n```\n"
        "[a](#a-runs-name) [b](page.md#a-runs-name) [c](https://example.org) `[d](code)`\n"
        '[`e`](gone.md) [f\ng](page.md#comment) ![h](gone.png) <img src="gone.svg">\n',
        encoding="utf-8",
    )
    assert broken_links(page) == ["gone.md", "page.md#comment", "gone.png", "gone.svg"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_resolves(page):
    assert broken_links(page) == []
