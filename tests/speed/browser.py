"""Pages in Chromium, beside a bare Streamlit page."""

import itertools
import statistics
import sys
import time
from pathlib import Path

import psutil

from tests.servers import IDLE, chromium, serving, settle
from tests.speed.measuring import at_most, home_with, line

BARE = (
    *(sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("bare.py")),
    *("--server.port={port}", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"),
)

# For each page, controls that redraw its main result.
CLICKS = {
    "": ["Dev", "Paper's baselines, test", "Official test"],
    "tasks": ["SST-2", "RTE", "MRPC"],
    "compare": ["Categories", "Examples", "Tasks"],
    "diagnostics": ["Accuracy", "Gap", "Phenomenon"],
    "model": ["By task", "Slices", "Findings"],
    "examples": ["Right", "All", "Wrong"],
    "submit": ["Your runs", "Add a run"],
}

# From a click until the script has ended, the page's body has stopped changing and the browser
# has no more long tasks, which is how the drawing of a canvas shows.
CLICK = """([target, idle]) => new Promise((resolve, reject) => {
  const start = performance.now();
  let last = start, ran = false;
  const watcher = new MutationObserver(changes => {
    ran ||= changes.some(change => change.attributeName == "data-test-script-state");
    const element = node => node.closest ? node : node.parentElement;
    const seen = change => !element(change.target)?.closest("canvas, header");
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


def _drawn(browser, url, *selectors):
    page = browser.new_page(viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(180_000)
    page.goto(url)
    for selector in selectors:
        page.wait_for_selector(selector)
    settle(page)
    return page


def _control(page, label):
    controls = page.locator("[data-testid='stMain'] :is(button, [role='tab'])")
    return controls.filter(has=page.get_by_text(label, exact=True)).first


def _click(page, label):
    return page.evaluate(CLICK, [_control(page, label).element_handle(), IDLE])


def _bare(home):
    return serving(home, BARE, cwd=home)  # away from the project's own settings


def start(_shared, home):
    def once(browser, server, *selectors):
        began = time.perf_counter()
        with server as running:
            page = _drawn(browser, running.url, "[data-testid='stDataFrame'] canvas", *selectors)
            took = time.perf_counter() - began
            page.close()
        return took

    with chromium() as browser:
        pairs = [
            (once(browser, serving(home)), once(browser, _bare(home), ".vega-embed .marks"))
            for _ in range(5)
        ]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    at_most("Server start to a drawn leaderboard", ours, "the bare page", bare, 1.5)


def clicks(_shared, home):
    with chromium() as browser, serving(home) as ours, _bare(home) as bare:
        page = _drawn(browser, bare.url, ".vega-embed .marks")
        page.wait_for_timeout(1500)
        yardstick = statistics.median(_click(page, label) for label in ["Two", "Three", "One"] * 4)
        page.close()
        for path, labels in CLICKS.items():
            page = _drawn(browser, f"{ours.url}/{path}")
            page.wait_for_timeout(1500)
            first = [_click(page, label) for label in labels]
            if path == "diagnostics":
                labels = ["Heatmap", "R3", *labels]
            again = [_click(page, label) for label in labels * 2]
            name = (path or "leaderboard").capitalize()
            at_most(
                f"A click on {name}, to a new view",
                statistics.median(first),
                "the bare page",
                yardstick,
                2,
            )
            at_most(
                "The same, to a view seen before",
                statistics.median(again),
                "the bare page",
                yardstick,
                2,
            )
            page.close()


def _many(home, count):
    with chromium() as browser, serving(home_with(home, count)) as server:
        began = time.perf_counter()
        page = _drawn(
            browser,
            f"{server.url}/?board=Dev&dev-preset=Official",
            "[data-testid='stDataFrame'] canvas",
        )
        opened = time.perf_counter() - began
        page.wait_for_timeout(1500)
        views = [_click(page, label) for label in ("Uncertainty", "Stability", "Table")]
        return opened, statistics.mean(views), psutil.Process(server.pid).memory_info().rss


def many_runs(_shared, home):
    few, many = _many(home, 100), _many(home, 1000)
    at_most("First leaderboard of a server with 1,000 runs", many[0], "100 runs", few[0], 3)
    at_most("A click on it, to a new view", many[1], "100 runs", few[1], 3)
    line("That server's memory", f"{many[2] / 2**20:,.0f} MB", "1 GB", many[2] < 2**30)


def crowd(_shared, home):
    with chromium() as browser, serving(home) as server:
        paths = itertools.islice(itertools.cycle(CLICKS), 20)
        pages = [
            (_drawn(browser, f"{server.url}/{path}"), itertools.cycle(CLICKS[path][:2]))
            for path in paths
        ]
        process, began, memory, count = psutil.Process(server.pid), time.monotonic(), [], 0
        faults = set()
        while (elapsed := time.monotonic() - began) < 60:
            for page, labels in pages:  # none waits for its answer before the next one clicks
                _control(page, next(labels)).dispatch_event("click")
                count += 1
            for page, _ in pages:
                settle(page)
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
