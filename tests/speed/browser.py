"""Pages in Chromium, beside a bare Streamlit page."""

import itertools
import re
import statistics
import sys
import time
from pathlib import Path

import psutil

from tests.servers import IDLE, chromium, drawn, serving, settle
from tests.speed.measuring import at_most, home_with, line

BARE = (
    *(sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare.py")),
    *("--server.port={port}", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"),
)

# For each page, where to begin, and at least ten clicks that each need a view from the server that
# it has not drawn before. `tab:` is a tab, `cell:` a heatmap's cell, `option:` a menu and its
# option; the rest are links.
CLICKS = {
    "Leaderboard": (
        "/",
        "tab:Without a task; tab:Over time; tab:Size; tab:Export; Dev; tab:Uncertainty; "
        "tab:What helps; tab:Table; RoBERTa-base; Options; option:Average:Small tasks: 4 tasks; "
        "tab:Check my score",
    ),
    "Tasks": ("/tasks", "SST-2; MRPC; STS-B; QQP; MNLI-m; QNLI; RTE; WNLI; AX; Official test"),
    "Compare": (
        "/compare",
        "tab:Errors; CoLA; tab:Examples; RTE; Only B right; tab:Export; "
        "tab:By task; option:Model A:tfidf; option:Model A:majority; option:Model B:cbow; "
        "Official test",
    ),
    "Diagnostics": (
        "/diagnostics",
        "cell:t5-small, Logic; Right; t5-base; tab:Sentence order; option:Set:Probe suite; "
        "cell:t5-base, Logic; option:Set:2018 baselines; option:Set:CoLA; option:Set:MNLI-m ·; "
        "option:Set:MNLI-mm; option:Set:MED; cell:t5-base, Downward monotone",
    ),
    "Model": (
        "/model?view=About",
        "tab:Overview; tab:Errors; CoLA; QNLI; tab:By task; MRPC; tab:Threshold; QQP; "
        "tab:Overview; option:Model:tfidf; option:Model:cbow; option:Model:flan-t5-base; "
        "Official test",
    ),
    "Examples": (
        "/examples",
        "Next; Right; All examples; Last; Nearly every run is wrong; option:Task:RTE; Wrong; "
        "option:Task:QQP; Next; option:Task:MNLI-m; option:Task:SST-2",
    ),
    "Submit": (
        "/submit",
        "tab:Your runs; "
        + "; ← All your runs; ".join(f"generated {number}" for number in range(6)),
    ),
}
# Those that only rearrange what the browser has. `tick:` is a row, and `search:` what is typed.
SORTS, SEARCHES = "CoLA; Model; RTE; QNLI; Rank", "search:e; search:er; search:; search:b; search:"
TICKS = "tick:{0}; tick:{1}; tick:{0}; tick:{0}; Clear"
# Where to begin, how many runs to add, and each kind of step, so that none hides another.
REARRANGEMENTS = (
    (
        "/",
        0,
        {
            "Sorting the official board": SORTS,
            "Searching it": SEARCHES,
            "Ticking it": TICKS.format("ERNIE", "T5"),
        },
    ),
    (
        "/?board=Dev",
        1000,
        {
            "Sorting a board of 1,000 runs": SORTS,
            "Searching it": SEARCHES,
            "Ticking it": TICKS.format("DeBERTa-V2-XLarge", "DeBERTa-V3-Large"),
        },
    ),
    (
        "/diagnostics",
        0,
        {
            "Another measure on AX's heatmap": "Accuracy; Gap; R3; Gap; Accuracy",
            "Folding it": "Main categories; 7 parts; 12 parts; 7 parts; All categories",
        },
    ),
)
# The first of these on a server also reads the texts and indexes their words.
FIRST_USES = {
    "Compare's errors, by category and slice": ("/compare", "tab:Errors"),
    "A model's findings, with its categories and slices": ("/model?view=About", "tab:Overview"),
    "A category's examples": ("/diagnostics", "cell:t5-small, Logic"),
}
MEDIAN, SLOWEST, IN_THE_BROWSER = 1.5, 4, 0.5  # targets, as times the bare page's click
BARE_PAGE = "the bare page"
OTHER_CHOICE = ".gb-tabs a[aria-selected=false], .stHtml .gb-switch a:not([aria-current])"
READING = 1500  # milliseconds between a page being drawn and the first click

# From a click until the script has ended, the page's body has stopped changing and the browser
# has no more long tasks, which is how the drawing of a canvas shows.
CLICK = """([target, idle]) => new Promise((resolve, reject) => {
  const start = performance.now();
  let last = start, ran = false;
  const watcher = new MutationObserver(changes => {
    ran = true; // a quick run may end before the page has shown that it began
    const element = node => node.closest ? node : node.parentElement;
    // A menu's words for screen readers are removed 7 s later, during some other click.
    const ignored = "canvas, header, [data-live-announcer]";
    const seen = change => !element(change.target)?.closest(ignored);
    if (changes.some(seen)) last = performance.now();
  });
  const watched = {subtree: true, childList: true, characterData: true};
  watcher.observe(document.body, {...watched, attributeFilter: ["data-test-script-state", "d"]});
  const tasks = new PerformanceObserver(list => {
    last = Math.max(last, ...list.getEntries().map(task => task.startTime + task.duration));
  });
  tasks.observe({entryTypes: ["longtask"]});
  const timer = setInterval(() => {
    const done = ran && document.querySelector(idle) && performance.now() - last > 500;
    if (!done && performance.now() - start < 60000) return;
    clearInterval(timer);
    watcher.disconnect();
    tasks.disconnect();
    done ? resolve((last - start) / 1000) : reject(new Error("The click redrew nothing."));
  }, 50);
  target.click();
})"""

# From a click, or from typing, until the browser has drawn the next frame.
REARRANGE = """([target, typed]) => new Promise(resolve => {
  const start = performance.now(), address = location.href;
  if (typed === null) target.click();
  else Object.assign(target, {value: typed}).dispatchEvent(new Event("input", {bubbles: true}));
  if (location.href === address) throw new Error("The address did not change.");
  requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
})"""


def _drawn(browser, url, *selectors):
    page = browser.new_page(viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(180_000)
    page.goto(url)
    for selector in selectors:
        page.wait_for_selector(selector)
    settle(page)
    return page


def _control(page, step):
    kind, _, name = step.partition(":")
    if kind == "option":
        label, _, name = name.partition(":")
        menu = page.get_by_role("combobox", name=re.compile(f"{label}$"))
        menu.click()
        menu.fill(name)
        return page.get_by_role("option", name=re.compile(rf"^{re.escape(name)}($| )")).first
    if kind == "cell":
        return page.locator(f"td[title^='{name}:'] a")
    if kind == "tab":
        return page.get_by_role("tab", name=name, exact=True)
    links = page.locator("[data-testid='stMain'] :is(a, a > span, button)")
    return (
        links.get_by_text(step, exact=True)
        .or_(links.filter(has_text=re.compile(f"^{re.escape(step)}$")))
        .first
    )


def _click(page, label):
    return page.evaluate(CLICK, [_control(page, label).element_handle(), IDLE])


def _rearrange(page, step):
    kind, _, name = step.partition(":")
    if kind == "tick":
        target = page.locator(".gb-rows").get_by_label(f"Compare {name}", exact=True)
    else:
        target = page.get_by_role("searchbox") if kind == "search" else _control(page, step)
    page.wait_for_timeout(300)
    return page.evaluate(REARRANGE, [target.element_handle(), name if kind == "search" else None])


def _bare(home):
    return serving(home, BARE, cwd=home)  # away from the project's own settings


def start(_shared, home):
    def once(browser, server, *selectors):
        began = time.perf_counter()
        with server as running:
            page = _drawn(browser, running.url, *selectors)
            took = time.perf_counter() - began
            page.close()
        return took

    with chromium() as browser:
        pairs = [
            (
                once(browser, serving(home), ".gb-board"),
                once(
                    browser, _bare(home), "[data-testid='stDataFrame'] canvas", ".vega-embed .marks"
                ),
            )
            for _ in range(5)
        ]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    at_most("Server start to a drawn leaderboard", ours, "the bare page", bare, 1.5)


def clicks(_shared, home):
    """Each page has a new server, so that no view comes from another page's cache."""
    with chromium() as browser, _bare(home) as bare:

        def yardstick():
            page = _drawn(browser, bare.url, ".vega-embed .marks")
            page.wait_for_timeout(1500)
            times = [_click(page, label) for label in ["Two", "Three", "One"] * 4]
            page.close()
            return statistics.median(times)

        def timed(address, steps, click=_click, runs=0):
            with serving(home_with(home, runs) if runs else home) as server:
                page = _drawn(browser, server.url + address)
                page.wait_for_timeout(READING)
                times = [click(page, step) for step in steps.split("; ")]
                page.close()
            return times

        for address, runs, kinds in REARRANGEMENTS:
            every, usual = timed(address, "; ".join(kinds.values()), _rearrange, runs), yardstick()
            remaining = iter(every)
            for name, steps in kinds.items():
                times = [next(remaining) for _ in steps.split("; ")]
                work = f"{name}: median of {len(times)}"
                at_most(work, statistics.median(times), BARE_PAGE, usual, IN_THE_BROWSER)
        for name, (address, steps) in CLICKS.items():
            times, usual = timed(address, steps, runs=6 if name == "Submit" else 0), yardstick()
            work = f"A click on {name} that needs the server: median of {len(times)}"
            at_most(work, statistics.median(times), BARE_PAGE, usual, MEDIAN)
            slowest = steps.split("; ")[times.index(max(times))].replace(":", " ")
            at_most(f"Its slowest ({slowest})", max(times), BARE_PAGE, usual, SLOWEST)
        for name, (address, step) in FIRST_USES.items():
            (took,) = timed(address, step)
            at_most(f"First use: {name[0].lower()}{name[1:]}", took, BARE_PAGE, usual, SLOWEST)


def _many(home, count):
    with chromium() as browser, serving(home_with(home, count)) as server:
        began = time.perf_counter()
        page = _drawn(browser, f"{server.url}/?board=Dev&preset=Official", ".gb-board")
        opened = time.perf_counter() - began
        page.wait_for_timeout(READING)
        tabs = [_click(page, f"tab:{tab}") for tab in ("Uncertainty", "Without a task", "Table")]
        _click(page, "Options")
        presets = ("Small tasks: 4 tasks", "Common 8 tasks")
        averages = [_click(page, f"option:Average:{name}") for name in presets]
        memory = psutil.Process(server.pid).memory_info().rss
        return opened, statistics.mean(tabs), statistics.mean(averages), memory


def many_runs(_shared, home):
    few, many = _many(home, 100), _many(home, 1000)
    at_most("First leaderboard of a server with 1,000 runs", many[0], "100 runs", few[0], 3)
    at_most("A click on one of its tabs", many[1], "100 runs", few[1], MEDIAN)
    at_most("Ranking it by another average", many[2], "100 runs", few[2], MEDIAN)
    line("That server's memory", f"{many[3] / 2**20:,.0f} MB", "1 GB", many[3] < 2**30)


def crowd(_shared, home):
    with chromium() as browser, serving(home) as server:
        addresses = itertools.islice(itertools.cycle(address for address, _ in CLICKS.values()), 20)
        pages = [_drawn(browser, server.url + address) for address in addresses]
        process, began, memory, count = psutil.Process(server.pid), time.monotonic(), [], 0
        faults = set()
        while (elapsed := time.monotonic() - began) < 60:
            for page in pages:  # none waits for its answer before the next one clicks
                page.locator(OTHER_CHOICE).first.dispatch_event("click")
                count += 1
            for page in pages:
                drawn(page)
                faults |= set(
                    page.locator("[data-testid='stException'], [role='dialog']").all_inner_texts()
                )
            memory.append((elapsed, process.memory_info().rss / 2**20))
    half, end = max(size for moment, size in memory if moment < 30), memory[-1][1]
    line(f"20 visitors for a minute, {count} clicks", f"{len(faults)} errors", "none", not faults)
    line(
        "Its memory, half-way and at the end",
        f"{half:,.0f}, {end:,.0f} MB",
        "within 5%",
        end < 1.05 * half,
    )


WORKS = (start, clicks, many_runs, crowd)
