"""Who gets the owner's rights, asked of a real server over Streamlit's own protocol."""

import socket

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from glue_core.server import owner, teams
from tests.servers import serving

UPLOADER = b"Drop predictions here"


@pytest.fixture(scope="module")
def personal(tmp_path_factory):
    home = tmp_path_factory.mktemp("personal")
    with serving(home, STREAMLIT_SERVER_ALLOWED_HOSTS="*.example board.example.org") as server:
        yield server


def submit_page(server, host, headers=()):
    """All that the server sends for the Submit page, to a browser that knows it as `host`."""
    port = int(server.url.rpartition(":")[2])
    loopback = socket.create_connection(("127.0.0.1", port))
    address, origin = f"ws://{host}:{port}/_stcore/stream", f"http://{host}:{port}"
    with connect(address, sock=loopback, origin=origin, additional_headers=headers) as stream:
        ask = BackMsg()
        ask.rerun_script.page_name = "submit"
        stream.send(ask.SerializeToString())
        sent = [stream.recv(60)]
        while ForwardMsg.FromString(sent[-1]).WhichOneof("type") != "script_finished":
            sent.append(stream.recv(60))
    return b"".join(sent)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_the_servers_own_names_are_the_owner(personal, host):
    assert UPLOADER in submit_page(personal, host)


@pytest.mark.parametrize(
    ("host", "headers"),
    [
        ("other.example", {}),
        ("127.0.0.1.other.example", {}),
        ("board.example.org", {"X-Forwarded-For": "203.0.113.7"}),  # the documented proxy
        ("localhost", {"X-Forwarded-For": "127.0.0.1"}),
        ("localhost", {"Forwarded": "for=203.0.113.7"}),
        ("localhost", {"X-Real-IP": "203.0.113.7"}),
    ],
)
def test_another_name_or_a_proxy_is_a_visitor(personal, host, headers):
    page = submit_page(personal, host, headers)
    assert b"This board is read-only" in page
    assert UPLOADER not in page


@pytest.mark.parametrize(
    ("listening_on", "client", "host", "hosted"),
    [
        ("127.0.0.1", None, "localhost:8501", False),
        ("::1", "127.0.0.2", "LOCALHOST", False),
        ("127.0.0.1", "203.0.113.7", "localhost", True),
        ("0.0.0.0", None, "localhost", True),
        (None, None, "localhost", True),
        ("127.0.0.1", None, "[", True),
        ("127.0.0.1", None, "", True),
    ],
)
def test_every_address_must_be_loopback(listening_on, client, host, hosted):
    assert owner.is_hosted(listening_on, client, {"Host": host}) is hosted


def test_a_setting_or_a_team_leaves_no_owner(monkeypatch):
    assert not owner.is_hosted("127.0.0.1", None, {})
    with monkeypatch.context() as patch:
        patch.setenv("GLUEBOARD_HOSTED", "1")
        assert owner.is_hosted("127.0.0.1", None, {})
    teams.add_team("red")
    teams.revoke_team("red")
    assert owner.is_hosted("127.0.0.1", None, {})
