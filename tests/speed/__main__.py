"""`make bench`: each piece of work beside its yardstick, in one run. `ONLY=scale` runs a part."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from glue_core import datasets
from glue_core.benchmark import load_benchmark
from tests.speed import browser, core, scale


def main(only):
    if not os.environ.get("GLUEBOARD_TEST_DATA"):
        sys.exit("The benchmark runs on real data: set GLUEBOARD_TEST_DATA (docs/architecture.md).")
    shared = Path(os.environ["GLUEBOARD_TEST_DATA"]).resolve()
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python "
        f"{platform.python_version()}\n"
    )
    print(
        "| Work | Time | Against | Its time | Result | Target | Met "
        "|\n|---|--:|---|--:|--:|--:|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch) / "home"
        os.environ |= {"GLUEBOARD_HOME": str(home), "HF_HUB_OFFLINE": "1"}
        datasets.import_corpus(load_benchmark(), shared / "glue" / "glue_data")
        datasets.import_corpus(load_benchmark(), shared / "annotations")
        for part in (core, scale, browser):
            for work in part.WORKS:
                if not only or {part.__name__.rpartition(".")[2], work.__name__} & set(only):
                    os.environ["GLUEBOARD_HOME"] = str(home)
                    work(shared, home)


main(sys.argv[1:])
