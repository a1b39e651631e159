"""A floor says whose commonest label it is, since the majority baseline takes that of train."""

from glue_core.analysis.diagnostics.finding import of_unlearnt_task
from glue_core.results.model.scores import scores_plot
from glue_core.text import rounded
from tests import generated


def test_on_mnli_the_majority_run_is_below_the_floor_of_dev(glue, real):
    majority = generated.entry(glue, "majority")
    assert "training label" in majority.info.description
    line = next(line for line in scores_plot(majority).rows if line.name.text == "MNLI-m")
    floor = line.score.references[0]
    assert (line.score.text, rounded(floor.value)) == ("31.8", "35.4")
    assert "dev label" in floor.name
    bars = dict(of_unlearnt_task(majority, glue.tasks["mnli_matched"]).bars)
    assert bars[floor.name] == floor.value
