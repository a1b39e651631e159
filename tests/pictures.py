"""`make pictures`: take the manual's pictures. None shows a text from someone else's corpus."""

import os
import tempfile
from pathlib import Path

from glue_core import datasets, paths
from glue_core.benchmark import load_benchmark
from tests.servers import chromium, drawn, local_page, serving

FOLDER = paths.resources() / "docs" / "guides"
METHODS = ("RoBERTa-base", "RoBERTa-base+%2B+LoRA", "DistilBERT-base-uncased", "t5-base")
# By name: the address, and the picture's height.
PICTURES = {
    "board": ("/?board=Dev&where=backbone=RoBERTa-base", 530),
    "check": ("/?board=Dev&view=Check&backbone=BERT-base&score-cola=53&score-rte=50", 650),
    "compare": ("/compare", 800),
    "heatmap": ("/diagnostics?set=AX", 640),
    "examples": ("/examples?task=Probe+suite&models=t5-base&category=Downward+monotone", 620),
    "table": (
        "/?board=Dev&tasks=CoLA&tasks=SST-2&tasks=MRPC&tasks=RTE&view=Export&paper-rows="
        + "&paper-rows=".join(METHODS),
        640,
    ),
}


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["GLUEBOARD_HOME"] = home
        corpus = Path(os.environ["GLUEBOARD_TEST_DATA"]) / "glue" / "glue_data"
        datasets.import_corpus(load_benchmark(), corpus)  # for exact p-values
        with serving(home) as server, chromium() as browser:
            for name, (address, height) in PICTURES.items():
                page = local_page(browser, 1280, height)
                page.goto(server.url + address)
                drawn(page)
                page.wait_for_timeout(1000)  # for fonts and icons
                page.screenshot(path=FOLDER / f"{name}.png")


main()
