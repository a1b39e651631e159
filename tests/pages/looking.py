"""Read what an AppTest has drawn."""

import json
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

PANELS = ("Options", "Rows and layout", "Sort and filter", "models")


@dataclass
class Element:
    tag: str = ""
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    @property
    def text(self):
        inner = "".join(c if isinstance(c, str) else c.text for c in self.children)
        return " ".join((f"| {inner}" if self.tag == "small" else inner).split()).join(
            (" ", " ") if self.tag in ("small", "td", "th", "div", "p", "h4", "li") else ("", "")
        )

    def all(self, *wanted):
        """The elements inside it with one of these tags or classes."""
        found = []
        for child in (child for child in self.children if not isinstance(child, str)):
            names = {child.tag, *child.attributes.get("class", "").split()}
            found += [child] * bool(names & set(wanted)) + child.all(*wanted)
        return found


class _Tree(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.open = [Element()]
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.open[-1].children.append(element := Element(tag, dict(attrs)))
        if tag not in ("input", "meta", "img", "link"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        if self.open[-1].tag not in ("style", "script"):
            self.open[-1].children.append(data)


def parsed(markup):
    return _Tree(markup).open[0]


def html(at):
    parts = (
        element.value
        if element.type == "html"
        else json.loads(element.proto.json or "{}").get("markup", "")
        for element in at.main
        if element.type in ("html", "bidi_component")
    )
    return parsed("".join(parts))


def words(at):
    kinds = (at.title, at.markdown, at.caption, at.subheader, at.info, at.warning, at.error)
    return "\n".join([*(element.value for kind in kinds for element in kind), html(at).text])


def helps(at):
    """What waits behind the help icons."""
    return "\n".join(element.help for element in (*at.markdown, *at.subheader)).replace("\\", "")


def chips(at):
    """The choices in force, each with the address that takes it back."""
    links = (a for row in html(at).all("gb-chips") for a in row.all("a"))
    return {a.text.removesuffix(" ✕"): a.attributes["href"] for a in links}


def opened(at):
    """Open the buttons that have more controls behind them."""
    for key in PANELS:
        if key in at.session_state:
            at.session_state[key] = True
    return at.run()


def rows(table, part="tbody"):
    """Each line's cells. Small type follows a `|`."""
    lines = (line for body in table.all(part) for line in body.all("tr"))
    cells = (
        [c for c in line.all("th", "td") if "gb-tick" not in c.attributes.get("class", "")]
        for line in lines
    )
    return [[cell.text.strip() for cell in own] for own in cells if len(own) > 1]


def board(at):
    """The leaderboard's rows by model, in the order of their ranks, with their cells by heading."""
    table = region(at, "Results on")
    headings = [heading.partition(" |")[0] for heading in rows(table, "thead")[0]]
    names = [
        line.all("gb-name")[0].all("a")[0].text
        for line in table.all("gb-rows")[0].all("tr")
        if line.all("gb-name")
    ]
    return {
        name: dict(zip(headings, cells, strict=True))
        for name, cells in zip(names, rows(table, "gb-rows"), strict=True)
    }


def region(at, title):
    """The table whose accessible name begins with a title."""
    regions = (div for div in html(at).all("div") if div.attributes.get("role") == "region")
    return next(div for div in regions if div.attributes["aria-label"].startswith(title))


def code(at):
    (block,) = html(at).all("gb-code")
    return "".join(block.all("code")[0].children).strip()


def headline(at):
    return at.subheader[0].value.replace("\\", "")


def link(at, start):
    return next(a.attributes["href"] for a in html(at).all("a") if a.text.startswith(start))


def tabs(at):
    return [a.attributes["href"] for a in html(at).all("a") if a.attributes.get("role") == "tab"]


def address(at):
    """What the browser is told to show, or to open next."""
    data = json.loads(at.get("bidi_component")[0].proto.json)
    return (data["next"] or data)["href"]


def charts(at):
    return at.get("vega_lite_chart")


def cards(at):
    return [card.text for card in html(at).all("article")]


def button(at, label):
    return next(found for found in at.button if found.label.startswith(label))


def label_of(widget):
    """Without the escapes of Markdown, and without the file that a question names."""
    return re.sub(r" \(.*\)$", "", widget.label.replace("\\", ""))


def control(at, label):
    kinds = (
        at.text_input,
        at.selectbox,
        at.multiselect,
        at.radio,
        at.toggle,
        at.pills,
        at.checkbox,
        at.number_input,
    )
    return next(found for kind in kinds for found in kind if label_of(found).endswith(label))
