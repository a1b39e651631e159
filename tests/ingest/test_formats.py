"""Every way of saving the same answers reads as the clean file does."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from tests.ingest import made_up as up

NAMES, CLASSES, NUMBERS = up.named("rte"), up.model("mrpc"), up.model("stsb")
RTE, STSB = up.tsv(NAMES), up.tsv(NUMBERS)
FRAME = pd.DataFrame({"index": range(len(NAMES)), "prediction": NAMES})
HUB_IDS = up.GLUE.tasks["mrpc"].split("dev").ids
SHARE = np.where(CLASSES == 1, 0.6, 0.1) + np.linspace(0, 0.3, len(CLASSES))
SHARES = np.c_[1 - SHARE, SHARE]


def lines(form, values=NAMES):
    return "".join(form.format(n=n, m=n + 1, v=value) + "\n" for n, value in enumerate(values))


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


RTE_FORMS = {
    "comma.csv": RTE.replace("\t", ","),
    "semicolon.csv": RTE.replace("\t", ";"),
    "padded.csv": RTE.replace("\t", " ,  "),
    "spaces.txt": RTE.replace("\t", " ").replace("_", " "),
    "pipes.txt": "```\n| id | pred |\n|---|---|\n" + lines("| {n} | {v} |") + "```\n",
    "crlf.tsv": RTE.replace("\n", "\r\n"),
    "cr.tsv": RTE.replace("\n", "\r"),
    "bom.tsv": RTE.encode("utf-8-sig"),
    "mixed.csv": ("id,text,prediction\n" + lines("{n},”?,{v}")).encode().replace(b"?", b"\xe9"),
    "utf16.tsv": RTE.encode("utf-16"),
    "utf16-bare.tsv": RTE.encode("utf-16-le"),
    "cp1252.csv": ("id,text,prediction\n" + lines("{n},café,{v}")).encode("cp1252"),
    "upper.TSV": RTE.upper(),
    "quoted.csv": FRAME.to_csv(index=False, quoting=1),
    "quoted.tsv": FRAME.to_csv(index=False, quoting=1, sep="\t"),
    "broken-text.csv": FRAME.assign(text='a,\n"b"').to_csv(index=False),
    "blank.tsv": "\n\n" + RTE.replace("\n", "\n \n"),
    "title.csv": "Results of Tuesday\nRows,277\n\n" + RTE.replace("\t", ","),
    "title-only.tsv": "My results\n\n" + lines("{n}\t{v}"),
    "sep.csv": "sep=;\n" + RTE.replace("\t", ";"),
    "totals.tsv": RTE + "\t\nTotal\t277\n\t0.8\n",
    "headless.tsv": lines("{n}\t{v}"),
    "own-header.tsv": "example\tbert\n" + "".join(reversed(lines("{n}\t{v}").splitlines(True))),
    "from-one.tsv": "id\tlabel\n" + lines("{m}\t{v}"),
    "guids.csv": "guid,prediction\n" + lines("dev-{n},{v}"),
    "r.txt": '"x"\n' + lines('"{m}" "{v}"'),
    "shuffled.tsv": FRAME.sample(frac=1, random_state=0).to_csv(index=False, sep="\t"),
    "reversed.csv": FRAME[["prediction", "index"]].to_csv(index=False),
    "gold-too.csv": FRAME.assign(label="entailment", correct=True).to_csv(index=False),
    "twins.csv": FRAME.assign(pred_id=up.model("rte")).to_csv(index=False),
    "pandas.csv": pd.Series(NAMES).to_csv(),
    "unnamed.csv": pd.Series(NAMES).to_csv(index=False),
    "no-ids.csv": FRAME.assign(index="").to_csv(index=False),
    "colons.txt": lines("{n}: {v}"),
    "bare.txt": lines("{v}"),
    "one-line.txt": ",".join(NAMES),
    "replies.txt": lines("{v}.", [name.replace("_", " ").capitalize() for name in NAMES]),
    "hashes.txt": lines('Yes, "it; is###No, not {n}###{v}'),
    "list.json": json.dumps(NAMES),
    "list.txt": json.dumps(NAMES),
    "explainaboard.json": json.dumps([{"predicted_label": name} for name in NAMES], indent=2),
    "by-id.json": json.dumps(dict(reversed(list(enumerate(NAMES))))),
    "wrapped.json": json.dumps({"model": "m", "predictions": FRAME.to_dict("records")}),
    "lists.json": json.dumps({"predictions": NAMES, "references": NAMES[::-1]}),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "lines.jsonl": lines('{{"idx": "{n}", "label": "{v}"}}'),
    "pipeline.json": json.dumps([[{"label": name, "score": 0.9}] for name in NAMES]),
    "table.parquet": FRAME.sample(frac=1, random_state=0).set_index("index").to_parquet(),
    "sheet.xlsx": saved(lambda file: FRAME.to_excel(file, index=False, startrow=2)),
    "strings.npy": up.npy(np.array(NAMES)),
}
MRPC_FORMS = {
    "savetxt.txt": saved(lambda file: np.savetxt(file, CLASSES)),
    "savetxt-ids.txt": saved(
        lambda file: np.savetxt(file, np.c_[np.arange(408), CLASSES], header="id pred")
    ),
    "hub-ids.csv": "idx,prediction\n"
    + "".join(f"{i},{v}\n" for i, v in zip(HUB_IDS, CLASSES, strict=True)),
    "reversed.csv": "prediction,index\n" + lines("{v},{n}", CLASSES),
    "label-n.txt": lines("LABEL_{v}", CLASSES),
    "booleans.json": json.dumps((CLASSES == 1).tolist()),
    "tensors.txt": lines("tensor({v})", CLASSES),
    "wide.txt": lines("{v}", ["０１"[value] for value in CLASSES]),
    "classes.npy": up.npy(CLASSES),
    "one-hot.npy": up.npy(np.eye(2)[CLASSES]),
    "arrays.npz": saved(lambda file: np.savez(file, predictions=CLASSES, labels=1 - CLASSES)),
}
SHARE_FORMS = {
    "bert.tsv": saved(lambda file: np.savetxt(file, SHARES, delimiter="\t")),
    "titled.tsv": b"Run 7\n\n" + saved(lambda file: np.savetxt(file, SHARES, delimiter="\t")),
    "logits.npy": up.npy(np.log(SHARES) + 3),
    "logits.json": json.dumps(np.log(SHARES).tolist()),
    "unnamed.csv": pd.DataFrame(SHARES).to_csv(index=False),
    "decimal-comma.csv": pd.DataFrame(SHARES).to_csv(sep=";", decimal=","),
    "by-name.csv": pd.DataFrame({"equivalent": SHARE, "not_equivalent": 1 - SHARE}).to_csv(),
    "beside.csv": pd.DataFrame({"pred": CLASSES, "prob_1": SHARE, "prob_0": 1 - SHARE}).to_csv(),
    "cells.csv": pd.DataFrame({"pred": CLASSES, "probs": SHARES.tolist()}).to_csv(),
    "cells.parquet": pd.DataFrame({"logits": np.log(SHARES).tolist()}).to_parquet(),
    "positive.txt": lines("{v}", SHARE),
    "every-class.json": json.dumps(
        [[{"label": "LABEL_1", "score": p}, {"label": "LABEL_0", "score": 1 - p}] for p in SHARE]
    ),
}
STSB_FORMS = {
    "decimal-comma.tsv": STSB.replace(".", ","),
    "german.csv": STSB.replace(".", ",").replace("\t", ";"),
    "bare-comma.txt": lines("{v}", NUMBERS).replace(".", ","),
    "spaced-comma.txt": lines("{n} {v}", NUMBERS).replace(".", ","),
    "quoted-comma.csv": lines('{n},"{v}"', NUMBERS).replace(".", ","),
    "savetxt.txt": saved(lambda file: np.savetxt(file, NUMBERS)),
    "column.npy": up.npy(NUMBERS[:, None]),
    "grouped-ids.tsv": "index\tprediction\n" + lines("{n:,}\t{v}", NUMBERS),
}


@pytest.mark.parametrize(
    ("key", "forms", "name"),
    [
        pytest.param(key, forms, name, id=f"{key}-{name}")
        for key, forms in {"rte": RTE_FORMS, "mrpc": MRPC_FORMS, "stsb": STSB_FORMS}.items()
        for name in forms
    ],
)
def test_a_form_reads_as_the_clean_file(key, forms, name):
    answers = up.answers({name: forms[name]}, key)
    assert answers.values.tolist() == up.model(key).tolist()
    assert not answers.partial


@pytest.mark.parametrize("name", SHARE_FORMS)
def test_class_scores_give_classes_and_probabilities(name):
    answers = up.answers({name: SHARE_FORMS[name]}, "mrpc")
    assert answers.values.tolist() == CLASSES.tolist()
    assert answers.probabilities == pytest.approx(SHARES)


def test_probabilities_follow_their_rows_and_the_label_order():
    frame = pd.DataFrame({"idx": range(408), "p0": SHARE, "p1": 1 - SHARE})
    files = {"mrpc.csv": frame.sample(frac=1, random_state=0).to_csv(index=False)}
    answers = up.answers(files, "mrpc", labels=("equivalent", "not_equivalent"))
    assert answers.probabilities == pytest.approx(SHARES)


@pytest.mark.parametrize("tail", ["", "\n\n", "Total\t3\n", "\t\n"])
@pytest.mark.parametrize("middle", ["", "\n", "\t\n"])
def test_a_long_file_reads_as_a_short_one_does(middle, tail):
    cells = up.named("qnli")
    cells[5000] = "perhaps"
    text = up.tsv(cells).replace("\n4000\t", f"\n{middle}4000\t") + tail
    assert f"line {5002 + bool(middle)}: 'perhaps'" in up.problem({"qnli.tsv": text})
    expected = up.model("qnli")
    expected[5000] = -1
    assert (up.answers({"qnli.tsv": text}, "qnli", keep_invalid=True).values == expected).all()


@pytest.mark.parametrize("form", [float, str], ids=["2023", "current"])
def test_lm_eval_samples_are_placed_by_the_documents_index(form):
    rows = [300, 7, 41]
    likelihoods = [(-10.5, -2.0), (-0.2, -1.1), (-9.0, -11.0)]
    records = [
        {
            "doc_id": n,
            "doc": {"idx": HUB_IDS[row]},
            "filtered_resps": [[form(x), "False"] for x in xs],
        }
        for n, (row, xs) in enumerate(zip(rows, likelihoods, strict=True))
    ]
    text = "\n".join(map(json.dumps, records))
    answers = up.answers({"samples_mrpc_2026-08-01T10-00-00.123.jsonl": text}, "mrpc")
    assert (answers.rows.tolist(), answers.values.tolist()) == ([7, 41, 300], [0, 0, 1])


def test_mt_dnn_is_read_in_its_own_order_and_says_so():
    document = {"predictions": [2, 0], "uids": ["1", "0"], "scores": [0.1, 0.2, 0.7, 0.8, 0.1, 0.1]}
    submission = up.read({"mnli_mismatched_test_scores_0.json": json.dumps(document)})
    answers = submission.predictions["mnli_mismatched"]
    assert (submission.split, answers.values.tolist()) == ("test", [2, 0])
    assert answers.probabilities[1] == pytest.approx([0.7, 0.2, 0.1])
    assert "MT-DNN's order" in submission.notices[0].message


@pytest.mark.parametrize(
    ("task", "classes", "scores", "written", "expected"),
    [
        ("rte", [1, 0], [0.2, 0.8, 0.9, 0.1], ["not_entailment", "entailment"], [1, 0]),
        ("stsb", [0, 0], [4.5, 1.25], ["0", "0"], [1.25, 4.5]),
    ],
)
def test_mt_dnns_json_and_its_tsv_for_the_server_are_one_result(
    task, classes, scores, written, expected
):
    def read(lines):
        document = {"predictions": classes, "uids": ["1", "0"], "scores": scores}
        tsv = "index\tprediction\n" + "".join(f"{n}\t{line}\n" for n, line in enumerate(lines))
        stem = f"{task}_test_scores_0"
        return up.read({f"{stem}.tsv": tsv, f"{stem}.json": json.dumps(document)})

    submission = read(written)
    assert (submission.problems, submission.predictions[task].values.tolist()) == ((), expected)
    edited = read(["3", "2"] if task == "stsb" else written[::-1])
    assert "are both for" in edited.problems[0].message


def test_a_workbook_or_a_json_file_may_hold_several_tasks():
    def two_sheets(file):
        with pd.ExcelWriter(file) as book:
            FRAME.to_excel(book, sheet_name="RTE")
            pd.DataFrame({"pred": CLASSES}).to_excel(book, sheet_name="MRPC")

    mapping = json.dumps({"RTE": NAMES, "mrpc": CLASSES.tolist()})
    for files in ({"all.xlsx": saved(two_sheets)}, {"all.json": mapping}):
        assert list(up.read(files).predictions) == ["mrpc", "rte"]


def test_several_prediction_columns_ask_which():
    files = {"rte.csv": FRAME.assign(pred_other=NAMES[::-1]).to_csv(index=False)}
    assert list(up.read(files).questions[0].choices) == ["prediction", "pred_other"]
    assert "--column" in up.problem(files)
    assert up.problem_code(files, column="third") == "no_such_column"
    assert (up.answers(files, "rte", column="Pred Other").values == up.model("rte")[::-1]).all()


def test_sentences_put_shuffled_rows_in_their_places():
    up.install("rte")
    texts = {name: up.sentences("rte", name) for name in ("sentence1", "sentence2")}
    frame = pd.DataFrame({**texts, "pred": NAMES}).sample(frac=1, random_state=0)
    submission = up.read({"rte.csv": frame.reset_index(drop=True).to_csv()})
    assert (submission.predictions["rte"].values == up.model("rte")).all()
    assert "matched to the examples by their sentences" in submission.notices[0].message


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("rte.tsv", RTE.replace("\n5\t", "\n4\t"), "line 7: the index 4 is repeated"),
        ("rte.tsv", RTE.replace("\n5\t", "\n900\t"), "line 7: the index 900 is not in RTE dev"),
        ("rte.tsv", RTE.replace("\n5\t", "\nfive\t"), "line 7: 'five' in index"),
        ("rte.tsv", up.tsv(["", *NAMES[1:]]), "line 2: the prediction is empty"),
        ("rte.tsv", RTE + "277\tentailment", "Line 279 is the first one past the end"),
        ("rte.txt", lines("{v}", [*NAMES[:9], "", *NAMES[10:]]), "Line 10 is blank"),
        ("rte.txt", lines("{v}", ["Perhaps", *NAMES[1:]]), "Line 1 ('Perhaps') was read as"),
        ("rte.txt", lines("{v}", [*NAMES[:4], "Answer:", *NAMES[5:]]), "line 5: 'Answer:'"),
        ("mrpc.csv", pd.Series(CLASSES).to_csv(index=False), "pandas writes 0"),
        ("stsb.tsv", up.tsv(["(1.5)", *NUMBERS[1:]]), "line 2: '(1.5)' is not a finite number"),
        ("rte.tsv", "", "is empty"),
        ("rte.tsv", "index\tprediction\n", "no rows"),
        ("stsb.csv", STSB.replace(".", ",").replace("\t", ","), "line 2: 3 fields where 2"),
        ("stsb.csv", "index\n" + lines("{n}", NUMBERS), "no column of predictions"),
        ("stsb.txt", lines("{n}", NUMBERS), "no column of predictions"),
        ("mrpc.txt", lines("{v}", [*CLASSES[:-1], 0.5]), "line 408: '0.5' is not a label"),
        ("mrpc.npy", up.npy(np.full((408, 3), 0.33)), "3 class scores per row"),
        ("mrpc.npy", up.npy(np.zeros((408, 2, 2))), "the shape (408, 2, 2)"),
        ("mrpc.npy", up.npy(CLASSES)[:-9], "damaged or incomplete .npy"),
        ("mrpc.npy", up.npy(np.array([{}]), allow_pickle=True), "is a pickle"),
        ("mrpc.txt", pickle.dumps([0, 1]), "numpy.savetxt"),
        ("test_preds.p", b"PK\x03\x04", "is a pickle"),
        ("rte.json", json.dumps(NAMES)[:-30], "not valid JSON"),
        ("rte.json", str(NAMES), "single quotes"),
        ("rte.jsonl", '{"idx": 0, "label": 1}\n[]', "line 2: this is not a JSON object"),
        ("rte.parquet", b"PAR1", "damaged or incomplete Parquet"),
        ("rte.xlsx", up.zipped({"a": "b"}), "damaged or incomplete xlsx"),
        ("rte.png", b"\x89PNG\0\0\0\x01\x02\x03" * 9, "is not text"),
        ("rte.png", b"\x89PNG" + bytes(range(256)), "is not text"),
        ("sub.zip", up.zipped({"RTE.tsv": RTE})[:-40], "damaged or incomplete zip"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_a_fault_names_the_file_and_its_cause(name, content, words):
    message = up.problem({name: content})
    assert message.startswith(name)
    assert words in message
