"""All that the last release's manual offers to programs is still there."""

import json
import pickle
import re
import shutil
from pathlib import Path

import pytest

import glue_core
from tests.released import offers

RELEASE = json.loads(Path(__file__).with_name("1.1.0.json").read_text())
# Wording is free to change.
SENTENCES = {"verdict", "warnings", "notes", "error", "unscored", "description"}
# These move when a built-in run or a published row is added.
AMONG_OTHERS = {"rank", "rank_range", "chance_first"}
# The ends of an interval depend on how it is resampled. Scores and p-values do not.
RESAMPLED = re.compile(r"/(interval|intervals/\w+)/[01]$")


def differences(old, new, place="", *, exact=True):
    """What `new` lacks of `old`. It may have more keys, and more items in a list of names."""
    exact = exact and not RESAMPLED.search(place)
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{place}/{key} is gone"
            elif (key, new[key]) != ("required", False):  # what had to be given still can be
                same = exact and key not in SENTENCES | AMONG_OTHERS
                yield from differences(value, new[key], f"{place}/{key}", exact=same)
    elif isinstance(old, list) and isinstance(new, list):
        if exact and old and isinstance(old[0], str):
            new = [name for name in new if name in old]
        if len(new) != len(old) if exact else old and not new:
            yield f"{place} has {len(new)} items, not {len(old)}"
        for number, pair in enumerate(zip(old, new, strict=False)):
            yield from differences(*pair, f"{place}/{number}", exact=exact)
    elif (type(old) is not type(new) and {type(old), type(new)} != {int, float}) or (
        exact and new != pytest.approx(old, abs=1e-4)
    ):
        yield f"{place} is {new!r}, not {old!r}"


def lost(part, now):
    return list(differences(RELEASE[part], now))


@pytest.fixture
def stored(home):
    return shutil.copytree(offers.FORMAT_1, home)


def test_a_loss_is_noticed():
    old = {"a": 1.0, "b": {"c": [1, 2]}, "d": None, "verdict": ["Words."]}
    assert not list(differences(old, {**old, "more": 1, "verdict": ["Other", "words."]}))
    assert len(list(differences(old, {"a": 1.1, "b": {"c": [1]}, "verdict": "Words."}))) == 4


def test_an_interval_may_move_but_not_go():
    old = {"score": 5.0, "interval": [1.0, 9.0]}
    assert not list(differences(old, {**old, "interval": [2.0, 8.0]}))
    for changed in ({"interval": None}, {"interval": [1.0]}, {"score": 6.0}):
        assert list(differences(old, old | changed))


def test_commands_keep_their_flags():
    assert lost("flags", offers.flags()) == []


def test_functions_keep_their_parameters():
    now = offers.signatures()
    assert lost("signatures", now) == []
    for name, old in RELEASE["signatures"].items():
        assert all(now[name][key]["default"] != "required" for key in now[name].keys() - old)


def test_commands_print_the_same_json(stored, tmp_path):
    changed = lost("documents", offers.documents(tmp_path))
    # This board has teams, so the host's runs are private.
    assert [line for line in changed if not line.endswith("/private is True, not False")] == []


def test_routes_answer_the_same(stored):
    offers.publish_the_hosts_runs()
    assert lost("responses", offers.responses(stored)) == []


def test_functions_return_the_same_kinds_of_thing(stored):
    answers = {"pieges": ["positif"] * 12}
    for card in (
        glue_core.score(answers, benchmark="mini-fr"),
        glue_core.add(answers, "mine", benchmark="mini-fr"),
    ):
        scored = card.tasks["pieges"]
        assert (card.split, card.score, card.interval, card.unscored) == ("dev", None, None, {})
        assert scored.metrics == {"accuracy": scored.score}
        assert scored.intervals == {"accuracy": scored.interval}
        assert scored.n == sum(map(sum, scored.confusion)) == 12
        assert card.warnings[0].task == "pieges"
        assert "constant" in card.warnings[0].message
        assert pickle.loads(pickle.dumps(card)) == card
    for result, kind in (
        (glue_core.board(benchmark="mini-fr"), list),
        (glue_core.compare("mine", "mots-dev", benchmark="mini-fr"), dict),
        (glue_core.diagnose("mine", benchmark="mini-fr"), dict),
    ):
        assert isinstance(result, kind)
        assert json.loads(json.dumps(result)) == pickle.loads(pickle.dumps(result)) == result


def test_the_error_is_a_value_error_with_its_message():
    error = pickle.loads(pickle.dumps(glue_core.InputError("Words.")))
    assert isinstance(error, ValueError)
    assert (str(error), error.args) == ("Words.", ("Words.",))
