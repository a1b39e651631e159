"""Every kind of save leads to a page that shows what was saved."""

import pytest

from tests import generated, sweeps
from tests.pages.looking import address, button, control, html, link, words
from tests.pages.test_submit import dropped, saved
from tests.pages.test_submit_many import upload
from tests.pages.test_submit_tables import own


@pytest.fixture
def files(glue):
    generated.install(glue, ["rte"])
    whole = generated.tsv(glue.tasks["rte"], generated.predictions(glue, ["rte"])["rte"].values)
    return {
        "whole": ("rte.tsv", whole),
        "partial": ("rte.tsv", "\n".join(whole.splitlines()[:101])),
        "typed": ("scores.txt", "RTE: 62.6\nQQP: 88.0"),
    }


def shows(at, name):
    return (
        "There is no" not in words(at)
        and not at.error
        and name in html(at).text + control_values(at)
    )


def control_values(at):
    return " ".join(str(element.value) for element in (*at.selectbox, *at.title, *at.markdown))


@pytest.mark.parametrize("kind", ["whole", "partial", "typed"])
def test_the_first_and_the_second_seed_of_a_group(visit, cli, files, kind):
    for name in ("first", "second"):
        at = dropped(visit("submit"), *files[kind])
        control(at, "Seed group").set_value("ours")
        landed = address(saved(at, name))
        assert shows(visit(landed), name if landed.startswith("./model") else "ours")
        assert shows(visit("model", model=name), name)
        assert cli("check", name, "--backbone", "bert-base").code != 2


def test_one_setting_of_a_method(visit, glue, files, tmp_path):
    sweeps.write(tmp_path / "out", glue, ["rte"], {"lora": 0.7, "full": 0.9}, seeds=(1,))
    written = (path for path in (tmp_path / "out").rglob("*") if path.is_file())
    paths = {str(path.relative_to(tmp_path)): path.read_bytes() for path in written}
    landed = address(button(upload(visit("submit"), paths), "Save").click().run())
    name, info = min(own(glue).items())
    assert info.settings and shows(visit(landed), info.group)
    assert shows(visit(link(visit("submit", view="Your runs", run=name), "See its scores")), name)
