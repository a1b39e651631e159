from glue_core.server import sign_ins, teams


def test_a_sign_in_ends_with_its_token_and_a_new_token_does_not_revive_it(home):
    secret = sign_ins.start(teams.add_team("red"))
    assert sign_ins.team_of(secret).name == "red"
    assert not any(secret in file.read_text() for file in home.rglob("*.json"))
    teams.revoke_team("red")
    assert sign_ins.team_of(secret) is None
    teams.add_team("red")
    assert sign_ins.team_of(secret) is None


def test_signing_out_ends_only_that_browser():
    token = teams.add_team("red")
    first, second = sign_ins.start(token), sign_ins.start(token)
    sign_ins.end(first)
    assert (sign_ins.team_of(first), sign_ins.team_of(second).name) == (None, "red")
    assert (sign_ins.start("gb_wrong"), sign_ins.team_of(token)) == (None, None)


def test_sign_ins_expire_and_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(sign_ins, "MOST_FOR_A_TEAM", 2)
    other, token = sign_ins.start(teams.add_team("blue")), teams.add_team("red")
    secrets = [other, *(sign_ins.start(token) for _ in range(3))]
    assert [bool(sign_ins.team_of(secret)) for secret in secrets] == [True, False, True, True]
    later = sign_ins.time.time() + sign_ins.LIFETIME
    monkeypatch.setattr(sign_ins.time, "time", lambda: later)
    assert not any(map(sign_ins.team_of, secrets))


def test_a_damaged_file_only_signs_everyone_out(home):
    secret = sign_ins.start(token := teams.add_team("red"))
    (home / "teams" / "sign-ins.json").write_text("{")
    assert sign_ins.team_of(secret) is None
    assert sign_ins.team_of(sign_ins.start(token)).name == "red"
