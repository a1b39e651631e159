"""The Data page's download and upload."""

from glue_core import datasets
from tests.pages.looking import button


def uploaded(at, files):
    at.file_uploader[0].set_value([(f.name, f.read_bytes(), "text/plain") for f in files]).run()
    button(at, "Import").click().run()
    assert not at.error


def test_loose_files_of_one_name_are_all_imported(visit, shared, glue):
    files = [shared / "glue/glue_data" / task / "dev.tsv" for task in ("RTE", "WNLI")]
    parquet = "validation-00000-of-00001.parquet"
    files += [shared / "glue/hf_parquet" / task / parquet for task in ("cola", "mrpc", "rte")]
    uploaded(visit("data"), files)
    assert all(datasets.gold(glue.tasks[key], "dev") for key in ("rte", "wnli", "cola", "mrpc"))


def test_test_texts_can_be_had_once_the_labels_are_in(visit, real, shared, glue):
    (real / "corpus/glue/wnli.test.parquet").unlink()
    at = visit("data")
    button(at, "Download the rest").click().run()
    assert "WNLI test" in at.error[0].value  # downloads are turned off
    uploaded(at, [shared / "glue/glue_data/WNLI/test.tsv"])
    assert datasets.holding(glue.tasks["wnli"], "test")
