"""Which names a server answers to. Every request goes to loopback, with the name as a header."""

import asyncio
import re
import socket
import sys

import pytest
import requests
from starlette.responses import Response
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from glue_core import paths
from glue_core.server import owner, teams
from tests.servers import serving

SETTING = "STREAMLIT_SERVER_ALLOWED_HOSTS"
PROXIED = {"X-Forwarded-For": "203.0.113.7", "X-Forwarded-Proto": "https"}
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", "app.py", "--server.port={port}")


def statuses(server, host, headers=None):
    """The statuses of a page, a static file, a route and the websocket, which gives 200 too."""
    page = requests.get(f"{server.url}/", timeout=60).text
    script = re.search(r'src="\.(/static/[^"]+)"', page)[1]
    headers = headers or {}
    found = {
        requests.get(server.url + path, headers={"Host": host, **headers}, timeout=60).status_code
        for path in ("/", "/submit", script, "/api/runs/tfidf")
    }
    port, base = re.fullmatch(r"http://127.0.0.1:(\d+)(.*)", server.url).groups()
    address = f"ws://{host}{base}/_stcore/stream"
    with socket.create_connection(("127.0.0.1", int(port))) as loopback:
        try:
            with connect(address, sock=loopback, additional_headers=headers):
                return found | {200}
        except InvalidStatus as refusal:
            return found | {refusal.response.status_code}


def test_a_default_server_refuses_other_names_until_it_has_a_team(home):
    with serving(home, STREAMLIT_RUN, cwd=paths.resources()) as server:
        for host in ("localhost:8501", "127.0.0.1", "[::1]:8501"):
            assert statuses(server, host) == {200}
        assert statuses(server, "board.example.org") == {400}
        assert statuses(server, "board.example.org", PROXIED) == {400}

        foreign, advice = {"Host": "other.example:8501"}, f"set {SETTING}=other.example "
        for path in ("/media/any.csv", "/_stcore/host-config", "/api/boards/dev"):
            refusal = requests.get(server.url + path, headers=foreign, timeout=60)
            assert refusal.status_code == 400
            assert advice in refusal.json()["error"]
        page = requests.get(server.url, headers=foreign | {"Accept": "text/html"}, timeout=60)
        assert page.headers["Content-Type"].startswith("text/plain")
        assert advice in page.text

        teams.add_team("red")
        assert statuses(server, "board.example.org", PROXIED) == {200}


def test_a_list_of_names_holds_for_every_kind_of_request_under_a_base_path(home):
    names = {SETTING: "board.example.org [2001:db8::1] 2001:db8::2"}
    with serving(home, base="/glue", GLUEBOARD_HOSTED="1", **names) as server:
        for host in ("board.example.org", "[2001:db8::1]:8501", "[2001:db8::2]", "[::1]:8501"):
            assert statuses(server, host) == {200}
        assert statuses(server, "other.example") == {400}


def is_answered(host, listening_on="127.0.0.1", allowed_hosts=()):
    sent = []

    async def send(message):
        sent.append(message)

    guard = owner.HostGuard(Response(), listening_on, allowed_hosts)
    asyncio.run(guard({"type": "http", "headers": [(b"host", host.encode())]}, None, send))
    return sent[0]["status"] == 200


@pytest.mark.parametrize("host", ["LocalHost:80", "localhost.", "127.0.0.2", "[0:0:0:0:0:0:0:1]"])
def test_a_loopback_name_is_answered_and_is_the_owner(host):
    assert is_answered(host)
    assert not owner.is_hosted("127.0.0.1", None, {"Host": host})


@pytest.mark.parametrize(
    "host",
    ["localhost.other.example", "127.0.0.1.other.example", "0.0.0.0", "a@localhost", "[", "", "é"],
)
def test_any_other_name_is_neither(host):
    assert not is_answered(host)
    assert owner.is_hosted("127.0.0.1", None, {"Host": host})


def test_an_address_or_a_setting_asks_to_host(monkeypatch):
    assert is_answered("board.example.org", "0.0.0.0")
    assert is_answered("lab-pc:8501", "192.0.2.7")
    for address in ("localhost", "::1", None):
        assert not is_answered("board.example.org", address)
    monkeypatch.setenv("GLUEBOARD_HOSTED", "0")
    assert not is_answered("board.example.org")
    monkeypatch.setenv("GLUEBOARD_HOSTED", "1")
    assert is_answered("board.example.org")


@pytest.mark.parametrize(
    ("pattern", "host", "answered"),
    [
        ("*", "other.example", True),
        ("Board.Example.org.", "board.example.ORG:443", True),
        ("*.example.org", "a.b.example.org", True),
        ("*.example.org", "example.org", False),
        ("*.example.org", "otherexample.org", False),
        ("example.org", "www.example.org", False),
    ],
)
def test_patterns_mean_what_streamlit_says(pattern, host, answered):
    assert is_answered(host, "0.0.0.0", [pattern]) is answered
