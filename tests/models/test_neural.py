"""The neural baselines: their networks, vectors, schedule, and resumption."""

import shutil
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from glue_core.errors import InputError
from glue_core.models.examples import Examples
from glue_core.models.neural.settings import Architecture, Schedule

pytestmark = pytest.mark.usefixtures("torch")

QUICK = ("--head-hidden", 32, "--learning-rate", 0.02, "--batch-size", 24, "--max-checks", 3)


@pytest.mark.parametrize(
    ("name", "traits"),
    [
        ("cbow", ()),
        ("sentence-encoder", ()),
        ("bilstm-singletask", ("bilstm",)),
        ("bilstm-multitask-attention", ("bilstm", "multitask", "attention")),
        ("bilstm-multitask-contextual", ("bilstm", "multitask", "contextual")),
    ],
)
def test_each_baseline_learns_and_records_how(made, bert, save, name, traits):
    encoder = bert()
    # A random layer this strong would drown the words.
    for weights in encoder.encoder.parameters():
        if weights.ndim == 2:
            weights.data *= 0.05
    size = ("--hidden", 16) if traits else ()
    flags = ("--encoder", save(encoder), "--tasks", "mood,check,triple", "--check-every", 40)
    run = made("baseline", name, *flags, *QUICK, *size)
    assert all(task.score >= 85 for task in run.card.tasks.values())
    assert run.info.traits == traits
    assert run.info.train_rows == {"mood": 216, "nli": 216, "triple": 216}
    assert "not the paper's model" in run.info.notes[-1]


def test_regression_is_learnt_from_glove_vectors_and_stays_on_its_scale(made, glove):
    flags = ("--word-vectors", glove, "--tasks", "likeness", "--hidden", 16)
    run = made("baseline", "bilstm-singletask", *flags, *QUICK)
    assert run.card.tasks["likeness"].score > 70
    assert 0 <= run.predictions["likeness"].values.min() < 1
    assert 4 < run.predictions["likeness"].values.max() <= 5


def test_a_seed_names_the_run_and_changes_it(made, glove):
    command = ("baseline", "cbow", "--word-vectors", glove, "--tasks", "likeness", *QUICK)
    runs = [made(*command, "--seed", seed, "--group", "cbow") for seed in (0, 1)]
    assert [run.name for run in runs] == ["cbow-seed0", "cbow-seed1"]
    assert runs[0].card.predictions != runs[1].card.predictions


def test_resumed_training_equals_unbroken_training(made, on_toy, glove, home, monkeypatch):
    from glue_core.models.neural import training

    flags = ("--word-vectors", glove, "--tasks", "mood,likeness", "--hidden", 8, *QUICK)
    unbroken = made("baseline", "bilstm-multitask", *flags).predictions["likeness"].values
    shutil.rmtree(home / "cache")
    after_check, checks = training.after_check, []

    def interrupted(standing, result):
        checks.append(standing.checks)
        if len(checks) == 2:
            raise KeyboardInterrupt
        return after_check(standing, result)

    monkeypatch.setattr(training, "after_check", interrupted)
    assert on_toy("baseline", "bilstm-multitask", *flags).code != 0
    resumed = made("baseline", "bilstm-multitask", *flags).predictions["likeness"].values
    assert checks == [0, 1, 1, 2]
    assert np.array_equal(resumed, unbroken)


def test_the_bilstm_equals_torchs_on_packed_sequences(torch):
    from glue_core.models.neural.network import BiLSTM, Sentences

    ours = BiLSTM(4, 3, layers=2, dropout=0.5).eval()
    theirs = torch.nn.LSTM(4, 3, 2, batch_first=True, bidirectional=True)
    theirs.load_state_dict(
        {
            name.replace("l0", f"l{layer}{suffix}"): weights
            for suffix, stack in (("", ours.ahead), ("_reverse", ours.back))
            for layer, lstm in enumerate(stack)
            for name, weights in lstm.state_dict().items()
        }
    )
    vectors, lengths = torch.randn(3, 5, 4), torch.tensor([5, 3, 1])
    mask, rnn = torch.arange(5) < lengths[:, None], torch.nn.utils.rnn
    packed = theirs(rnn.pack_padded_sequence(vectors, lengths, batch_first=True))[0]
    expected = rnn.pad_packed_sequence(packed, batch_first=True)[0]
    assert torch.allclose(ours(Sentences(vectors, mask)).vectors[mask], expected[mask], atol=1e-6)


def test_padding_changes_no_answer_of_the_attention_model(torch):
    from glue_core.models.neural.network import HeadShape, Network, Sentences

    network = Network(Architecture(hidden=4, attention=True), 6, {"t": HeadShape(2, 3)}).eval()
    pair = [(torch.randn(1, 7, 6), n) for n in (2, 4)]
    padded = [Sentences(vectors, torch.arange(7)[None] < n) for vectors, n in pair]
    exact = [Sentences(vectors[:, :n], torch.ones(1, n, dtype=bool)) for vectors, n in pair]
    assert torch.allclose(network("t", padded), network("t", exact), atol=1e-6)


def test_pair_features_are_the_papers(torch):
    from glue_core.models.neural.network import pair_features

    assert pair_features([torch.tensor([2]), torch.tensor([5])]).tolist() == [2, 5, 3, 10]


def test_tasks_are_drawn_by_size_and_their_losses_scaled_against_it():
    from glue_core.models.neural import batching

    train = {key: Examples([("x",)] * n, np.zeros(n)) for key, n in (("big", 90), ("small", 10))}
    batches = islice(batching.draw(train, 5, np.random.default_rng(0)), 2000)
    assert Counter(task for task, _ in batches)["big"] == pytest.approx(1800, abs=50)
    weights = batching.loss_weights(train)
    assert weights["small"] == pytest.approx(9 * weights["big"])


def test_the_rate_falls_at_each_miss_until_training_ends():
    from glue_core.models.neural.snapshot import Standing
    from glue_core.models.neural.training import after_check, finished

    standing, rates = Standing(1e-3), []
    for score in (50, 40, 60, 55, 55):
        assert not finished(standing, Schedule(max_checks=99))
        standing = after_check(standing, (score, 0))
        rates.append(standing.learning_rate)
    assert rates == pytest.approx([1e-3, 2e-4, 2e-4, 4e-5, 8e-6])
    assert finished(standing, Schedule(max_checks=99))


def test_glove_files_with_a_header_spaced_words_and_unknown_words(tmp_path):
    from glue_core.models.neural.vectors import from_glove

    (tmp_path / "v.txt").write_text("4 2\ndo 1 2\nn't 3 4\ndo . . 7 7\nGo 5 6\n")
    sentences = ["Don't Go far", ""]
    words, nothing = from_glove(tmp_path / "v.txt", sentences).of(sentences)
    assert words.tolist() == [[1, 2], [3, 4], [5, 6], [0, 0]]
    assert nothing.tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cat 1 2\ndog 1\n", "line 2: it has 1 numbers"),
        ("cat 1 2\ndog 1 x\n", "line 2"),
        ("cat 1 2\ndog 1 nan\n", "line 2"),
        ("emu 1 2\n", "no vector for any word in the data"),
    ],
)
def test_a_faulty_glove_file_is_refused(tmp_path, content, message):
    from glue_core.models.neural.vectors import from_glove

    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        from_glove(tmp_path / "v.txt", ["cat dog"])
