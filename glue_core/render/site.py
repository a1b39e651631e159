"""Write a static web site. Its links are relative, and each page has its own style and script."""

import re
import zlib
from typing import Any

from markupsafe import Markup

from glue_core.datasets import Progress
from glue_core.render import html, html_table
from glue_core.render.html import Link
from glue_core.render.html_table import Controls
from glue_core.render.page import HTML
from glue_core.results.diagnostics import many_models
from glue_core.results.links import ToModel
from glue_core.results.model import scores
from glue_core.results.site import Site
from glue_core.results.table import Target

INDEX = "index.html"
OTHER_PAGES = ("model-*.html", "categories-*.html")
LONGEST_STEM = 40


def pages(site: Site, progress: Progress | None = None) -> dict[str, str]:
    """Write every page, by the name of its file."""
    result, heatmaps = site.leaderboard, dict(site.heatmaps())
    table = result.table()
    menu = {INDEX: "Leaderboard"} | {_file("categories", each.name): each.name for each in heatmaps}

    def page(name: str, title: str, **values: Any) -> tuple[str, str]:
        shared = {"menu": menu, "here": name, "site": site.title, "signature": table.signature}
        return name, str(html.render("site.html", title=title, **shared, **values))

    written = [
        page(
            INDEX,
            site.title,
            sentence=Markup(result.sentence(HTML)),
            table=html_table.write(table, _link, Controls()),
            notes=result.more_notes(),
            sections=[("Sources", [html_table.write(site.sources())])],
        )
    ]
    for category_set, entries in heatmaps.items():
        measures = many_models.heatmaps(entries, category_set)
        first = next(iter(measures.values()))
        written.append(
            page(
                _file("categories", category_set.name),
                f"{category_set.name} by category",
                sentence=Markup(many_models.sentence(entries, category_set.task, HTML)),
                notes=[*many_models.set_notes(category_set), category_set.task.disclosure],
                table=html_table.write(first, _link, Controls(measures)),
            )
        )
    for done, row in enumerate(result.rows):
        if progress:
            progress(done, len(result.rows), "Comparing each model with the leader")
        entry, sections = row.entry, []
        if compared := site.against_the_leader(row):
            verdict, gaps = compared.verdict, compared.by_task()
            blocks = [*verdict.protocol, verdict.headline, *verdict.details, f"{gaps.title}:"]
            blocks += [html_table.write(gaps), *verdict.caveats]
            sections.append((f"Against the leader, {compared.comparison.a.name}", blocks))
        plot = scores.scores_plot(entry, with_bands=entry.comes_with_glueboard)
        written.append(
            page(
                _file("model", entry.name),
                entry.name,
                sentence=f"{entry.name} {table.info(row).summary}",
                facts={"Kind": entry.label, **scores.facts(entry)},
                url=entry.info.link,
                # Not the notes on how its files were read, which may quote its answers.
                notes=[entry.info.description, *entry.info.notes, *scores.choices(entry)],
                table=html_table.write(plot) if plot.rows else "",
                sections=sections,
            )
        )
    return dict(written)


def _link(target: Target) -> Link | None:
    return Link(_file("model", target.entry.name)) if isinstance(target, ToModel) else None


def _file(kind: str, name: str) -> str:
    """Name a page in letters that every system takes. The checksum keeps similar names apart."""
    stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:LONGEST_STEM].strip("-")
    return "-".join(filter(None, [kind, stem, f"{zlib.crc32(name.encode()):08x}"])) + ".html"
