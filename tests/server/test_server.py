"""Against a real server on loopback."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import requests
from starlette.applications import Starlette
from starlette.testclient import TestClient

from glue_core import ingest, store
from glue_core.server import quota, teams
from glue_core.server.access import EDITABLE
from glue_core.server.routes import routes
from tests import generated
from tests.datasets.hub import running
from tests.generated import hide_labels
from tests.servers import serving


@pytest.fixture(scope="module")
def labels():
    return np.random.default_rng(0).integers(0, 2, 3000)


@pytest.fixture(scope="module")
def file(glue, labels):
    task = glue.tasks["rte"]
    return generated.tsv(task, generated.answers(task, labels, 0.8, np.random.default_rng(1)))


@pytest.fixture(scope="module")
def hosted(glue, labels, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosted")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLUEBOARD_HOME", str(folder))
        hide_labels(glue, labels)
    with serving(folder) as server:
        yield folder, server.url


@pytest.fixture
def url(hosted, monkeypatch):
    monkeypatch.setenv("GLUEBOARD_HOME", str(hosted[0]))
    return hosted[1]


def call(method, url, token=None, **more):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return requests.request(method, url, headers=headers, timeout=120, **more)


def post(url, token, body, **fields):
    return call(
        "POST", f"{url}/api/submissions", token, data=body, params={"filename": "RTE.tsv", **fields}
    )


def names(url, token=None):
    return [row["name"] for row in call("GET", f"{url}/api/boards/test?tasks=rte", token).json()]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}


def test_twenty_at_once_score_exactly_two(url, file, hosted):
    token = teams.add_team("eager")
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda _: post(url, token, file), range(20)))
    assert sorted(answer.status_code for answer in answers) == [201] * 2 + [429] * 18
    assert {"eager", "eager-2"} <= set(names(url, token))
    with serving(hosted[0]) as restarted:
        refused = post(restarted.url, token, file)
    assert refused.status_code == 429
    assert 86_000 < int(refused.headers["Retry-After"]) <= 86_400


def test_a_wrong_or_revoked_token_changes_nothing(url, file, hosted):
    token = teams.add_team("gone")
    assert post(url, token, file, publish="true").status_code == 201
    teams.revoke_team("gone")
    before = snapshot(hosted[0])
    for bad in (None, "gb_wrong", token):
        assert post(url, bad, file).status_code == 401
        assert call("DELETE", f"{url}/api/runs/gone", bad).status_code == 401
        assert call("PATCH", f"{url}/api/runs/gone", bad, json={"name": "x"}).status_code == 401
    assert snapshot(hosted[0]) == before
    assert not any(token.encode() in content for content in before.values())


def test_a_refused_file_costs_nothing(url, file):
    token = teams.add_team("clumsy")
    lines = file.splitlines(keepends=True)
    assert post(url, token, file.replace("\tentailment", "\tmaybe", 1)).status_code == 422
    assert post(url, token, "".join(lines[:100]), split="test").status_code == 422
    assert post(url, token, b"PK", filename="x.zip").status_code == 422
    assert post(url, token, file, name="majority").status_code == 409
    assert (
        post(
            url, token, (b"0" * 2**20 for _ in range(ingest.MAX_UPLOAD_BYTES // 2**20 + 1))
        ).status_code
        == 413
    )
    assert quota.left(teams.teams()["clumsy"]) == 2


def test_a_run_is_private_until_its_team_publishes_it(url, file, glue):
    ours, theirs = teams.add_team("ours"), teams.add_team("theirs")
    assert post(url, ours, file, name="a/b", group="our method").status_code == 201
    run = f"{url}/api/runs/a/b"
    assert "our method" in set(names(url, ours)) - set(names(url)) - set(names(url, theirs))
    assert call("GET", run).status_code == call("DELETE", run, theirs).status_code == 404
    assert call("PATCH", run, ours, json={"team": "theirs"}).status_code == 422
    assert call("PATCH", run, ours, json={"private": False}).status_code == 200
    assert "our method" in names(url)
    assert call("DELETE", run, theirs).status_code == 403
    assert post(url, theirs, file, group="our method").status_code == 409
    assert call("DELETE", run, ours).status_code == 204
    assert "a/b" not in store.catalogue(glue).runs


def test_a_team_can_publish_scores_alone(url, file, glue, cli, tmp_path):
    ours, theirs = teams.add_team("coy"), teams.add_team("curious")
    probe = glue.tasks["probe"]
    answers = generated.tsv(probe, generated.predictions(glue, ["probe"], 0.61)["probe"].values)
    (tmp_path / "probe.tsv").write_text(answers)
    sent = cli("submit", tmp_path / "probe.tsv", "--to", url, "--token", ours, "--publish-scores")
    assert sent.code == 0
    own, seen = (call("GET", f"{url}/api/runs/coy", token).json() for token in (ours, theirs))
    assert (
        seen["tasks"]["probe"] == own["tasks"]["probe"] | {"confusion": []} != own["tasks"]["probe"]
    )
    assert "coy" not in post(url, theirs, answers, filename="probe.tsv").text
    assert post(url, ours, answers, filename="probe.tsv", into="coy", replace="true").json()[
        "scores_only"
    ]
    assert call("PATCH", f"{url}/api/runs/coy", ours, json={"scores_only": False}).ok
    assert call("GET", f"{url}/api/runs/coy").json()["tasks"]["probe"]["confusion"]


def test_a_mistyped_choice_is_not_passed_over(url, file):
    token = teams.add_team("hasty", quota=4)
    for mistyped in ({"publish": "yes"}, {"replace": "1"}, {"keep_invalid": "on"}):
        reply = post(url, token, file, **mistyped)
        assert (reply.status_code, reply.json()["problems"][0]["code"]) == (422, "not_a_switch")
    assert post(url, token, file, publish="false").json()["private"]
    reply = call("GET", f"{url}/api/boards/dev?shared_rows=1")
    assert (reply.status_code, reply.json()["problems"][0]["code"]) == (422, "not_a_switch")


@pytest.mark.parametrize(
    ("status", "advice"),
    [(413, "Send a zip"), (502, "Try again"), (504, "may still be saved"), (404, "the address")],
)
def test_the_client_explains_a_proxys_own_error_page(cli, tmp_path, status, advice):
    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(status)

    (tmp_path / "RTE.tsv").write_text("0\n1\n")
    with running(ThreadingHTTPServer(("127.0.0.1", 0), Proxy)) as proxy:
        to = f"http://127.0.0.1:{proxy.server_port}"
        done = cli("submit", tmp_path / "RTE.tsv", "--to", to, "--token", "gb_any")
    assert (done.code, advice in " ".join(done.err.split())) == (2, True)


def test_no_body_breaks_the_server(url, file):
    token = teams.add_team("odd")
    assert post(url, token, file).status_code == 201
    half = r'"\ud83d"'
    values = (half, f"{{{half}: 1}}", f'{{"k": {half}}}', '{"k": NaN}', "1e999", "[[]]", "null")
    for key in (half, *(f'"{key}"' for key in EDITABLE)):
        for value in values:
            reply = call("PATCH", f"{url}/api/runs/odd", token, data=f"{{{key}: {value}}}")
            assert reply.status_code in ((200, 422) if value == "null" else (422,)), (key, value)
            assert reply.json()
    for body in (f'[{{"idx": 0, "label": {half}}}]', f"{{{half}: [1]}}"):
        assert post(url, token, body, filename="RTE.json").status_code == 422


def test_routes_follow_the_base_path(hosted, url, file, cli, tmp_path):
    token = teams.add_team("based")
    (tmp_path / "RTE.tsv").write_text(file)
    with serving(hosted[0], base="/course/glue") as server:
        assert cli("submit", tmp_path / "RTE.tsv", "--to", server.url, "--token", token).code == 0
        assert "based" in names(server.url, token)
        for path, status in (("nothing", 404), ("submissions", 405)):
            reply = call("GET", f"{server.url}/api/{path}")
            assert (reply.status_code, reply.json()["problems"][0]["code"]) == (status, "no_route")


def test_the_client(url, file, cli, tmp_path):
    token = cli("team", "add", "cli", "--quota", 1).out.strip()
    (tmp_path / "RTE.tsv").write_text(file)
    command = ("submit", tmp_path / "RTE.tsv", "--to", url, "--token", token)
    rte = json.loads(cli(*command, "--json").out)["tasks"]["rte"]
    assert set(rte) == {"n", "score", "metrics", "interval", "hidden"}
    assert (rte["score"], rte["interval"]) == (round(rte["score"], 1), None)
    again = cli(*command)
    assert (again.code, "429" in again.err) == (2, True)
    assert {"team": "cli", "revoked": False, "quota": 1, "left": 0} in json.loads(
        cli("team", "list", "--json").out
    )


def test_other_hidden_labels_give_the_same_responses(glue, labels, file, tmp_path, monkeypatch):
    """The labels are permuted so that the scores stay equal: then nothing else may differ."""
    said = np.array([line.endswith("not_entailment") for line in file.splitlines()[1:]], int)
    right = np.random.default_rng(2).permutation(said == labels)
    flipped = "index\tprediction\n" + "".join(f"{i}\t{1 - s}\n" for i, s in enumerate(said))
    seen = []
    for number, hidden in enumerate([labels, np.where(right, said, 1 - said)]):
        monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / str(number)))
        hide_labels(glue, hidden)
        token = teams.add_team("team", 5)
        client, headers = (
            TestClient(Starlette(routes=routes())),
            {"Authorization": f"Bearer {token}"},
        )
        answers = [
            client.post(f"/api/submissions?filename=RTE.tsv{query}", content=body, headers=headers)
            for body, query in (
                (file, "&publish=true"),
                (flipped, ""),
                (flipped, "&labels=entailment,not_entailment&publish=true"),
            )
        ]
        for path in ("runs/team", "boards/test?tasks=rte", "benchmarks"):
            answers.append(client.get(f"/api/{path}"))
        seen.append([(answer.status_code, answer.text) for answer in answers])
    assert [status for status, _ in seen[0]] == [201, 422, 201, 200, 200, 200]
    assert seen[0] == seen[1]


def test_real_labels_in_the_part_of_hidden_ones(shared, samples, cli):
    cli("data", "import", shared / "glue/glue_data", "--hidden")
    tasks = json.loads(cli("score", samples / "cbow-submission/submission.zip", "--json").out)[
        "tasks"
    ]
    assert tasks["mrpc"]["metrics"] == {"f1": 81.5, "accuracy": 73.4}
    assert tasks["stsb"]["metrics"] == {"pearson": 61.2, "spearmanr": 58.9}
    assert tasks["mrpc"]["interval"] is None


def test_the_quota_frees_up_after_a_day(monkeypatch):
    teams.add_team("patient", 1)
    with quota.spending("patient"):
        pass
    with pytest.raises(quota.QuotaError):
        quota.check(teams.teams()["patient"])
    later = quota.time.time() + quota.DAY + 1
    monkeypatch.setattr(quota.time, "time", lambda: later)
    assert quota.left(teams.teams()["patient"]) == 1


def test_a_team_adds_to_its_run_or_replaces_it_and_no_other_team_can(url, file, glue):
    ours, theirs = teams.add_team("growing", quota=4), teams.add_team("meddling")
    probe = generated.tsv(
        glue.tasks["probe"], generated.predictions(glue, ["probe"])["probe"].values
    )
    assert post(url, ours, file, name="grown", publish="true", group="g").status_code == 201
    grown = post(url, ours, probe, filename="probe.tsv", into="grown").json()
    assert (set(grown["tasks"]), grown["private"], grown["group"]) == ({"rte", "probe"}, False, "g")
    refused = post(url, ours, file, into="grown")
    assert (refused.status_code, "send replace=true" in refused.json()["error"]) == (422, True)
    for fields in ({"into": "grown"}, {"name": "grown"}, {"name": "tfidf"}):
        assert post(url, theirs, file, replace="true", **fields).status_code == 403
    assert set(post(url, ours, file, into="grown", replace="true").json()["tasks"]) == {
        "rte",
        "probe",
    }
    replaced = post(url, ours, file, name="grown", replace="true").json()
    assert (set(replaced["tasks"]), replaced["submissions_left"]) == ({"rte"}, 0)
    assert post(url, theirs, file, into="grown").status_code == 404  # it is private again
    assert quota.left(teams.teams()["meddling"]) == 2


def test_a_table_of_scores_and_a_zipped_tree_can_be_posted(url, cli, glue, tmp_path):
    token = teams.add_team("bulk")
    table = "Model,CoLA,MRPC\nfirst,60,88.1/90.2\nsecond,50,80.0/85.5\n"
    refused = post(url, token, table, filename="table.csv").json()
    assert "metrics" in refused["problems"][0]["fixes"][0]["options"]
    saved = post(url, token, table, filename="table.csv", metrics="mrpc=accuracy/f1").json()
    assert [run["tasks"]["mrpc"]["metrics"]["f1"] for run in saved["runs"]] == [90.2, 85.5]
    for seed in (1, 2):
        values = generated.predictions(glue, ["probe"], seed=seed)["probe"].values
        (folder := tmp_path / "mine" / f"seed{seed}").mkdir(parents=True)
        (folder / "probe.tsv").write_text(generated.tsv(glue.tasks["probe"], values))
    command = ("submit", tmp_path / "mine", "--to", url, "--token", token, "--json")
    assert "--pattern 'seed{seed}'" in cli(*command).err
    sent = json.loads(cli(*command, "--pattern", "seed{seed}").out)
    assert [(run["name"], run["private"]) for run in sent["runs"]] == [
        ("mine-seed1", True),
        ("mine-seed2", True),
    ]
    assert sent["submissions_left"] == 0
