"""Servers on loopback that act as the Hugging Face Hub, its CDN and a SOCKS proxy do."""

import hashlib
import json
import re
import select
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

COMMIT = "1" * 40


@contextmanager
def running(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def hub(root, repository="datasets/nyu-mll/glue"):
    """A hub at `.url` with one repository. It redirects to plain files on another host, `.cdn`.

    Set `.token` to ask for one, `.limited` to answer that many requests with 429, `.cut` to stop
    each file half-way, and `.files[path]` to serve a file that is not under `root`. `.asked` lists
    the requests, and `.sent` the paths of the files that were sent.
    """
    state = SimpleNamespace(files={}, asked=[], sent=[], token=None, limited=0, cut=False)

    def content_of(path):
        file = state.files.get(f"/{path}", root / path)
        return file.read_bytes() if file.is_file() else None

    def described(as_tree):
        sizes = {str(file.relative_to(root)): file.stat().st_size for file in root.rglob("*.*")}
        if as_tree:
            return [{"type": "file", "path": p, "size": n, "oid": COMMIT} for p, n in sizes.items()]
        return {"id": repository, "sha": COMMIT, "siblings": [{"rfilename": p} for p in sizes]}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sign_in = self.headers["Authorization"]
            state.asked.append(SimpleNamespace(path=self.path, sign_in=sign_in, on=type(self)))
            if state.limited:
                state.limited -= 1
                self.reply(429, {"RateLimit": '"resolvers";r=0;t=0'})
            else:
                self.answer()

        do_HEAD = do_GET

        def reply(self, status, headers=None, body=b"", share=1):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body[: int(len(body) * share)])

        def log_message(self, *_):
            pass

    class Hub(Handler):
        def answer(self):
            found = re.fullmatch(f"/{repository}/resolve/(?:main|{COMMIT})/(.+)", self.path)
            if state.token and self.headers["Authorization"] != f"Bearer {state.token}":
                self.reply(401, {"X-Error-Message": "Invalid credentials in Authorization header"})
            elif re.match(f"/api(/models)?/{repository}", self.path):
                self.reply(200, body=json.dumps(described("/tree/" in self.path)).encode())
            elif not found or (content := content_of(found[1])) is None:
                self.reply(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT})
            else:
                linked = {"Etag": f'"{hashlib.sha256(content).hexdigest()}"', "Size": len(content)}
                headers = {f"X-Linked-{name}": value for name, value in linked.items()}
                place = f"{state.cdn}/{found[1]}?Expires=1&Signature=s"
                self.reply(302, {"Location": place, "X-Repo-Commit": COMMIT, **headers})

    class Cdn(Handler):
        def answer(self):
            path = self.path.partition("?")[0]
            if (content := content_of(path[1:])) is None:
                self.reply(404)
                return
            state.sent.append(path)
            start = int(re.sub(r"\D", "", self.headers["Range"] or "0"))
            ranged = {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}
            status, headers = (206, ranged) if start else (200, {})
            self.reply(status, headers, content[start:], 0.5 if state.cut else 1)

    with (
        running(ThreadingHTTPServer(("127.0.0.1", 0), Hub)) as front,
        running(ThreadingHTTPServer(("127.0.0.1", 0), Cdn)) as back,
    ):
        state.url = f"http://127.0.0.1:{front.server_port}"
        state.cdn = f"http://localhost:{back.server_port}"
        state.Hub, state.Cdn = Hub, Cdn
        yield state


@contextmanager
def socks_proxy():
    """SOCKS 5 without a password (RFC 1928), to loopback only. `.ports` lists where it went."""

    class Handler(StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\x05\x00")
            kind = self.rfile.read(4)[3]
            self.rfile.read(4 if kind == 1 else self.rfile.read(1)[0])
            server.ports.append(port := int.from_bytes(self.rfile.read(2)))
            with socket.create_connection(("127.0.0.1", port)) as far:
                self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with running(ThreadingTCPServer(("127.0.0.1", 0), Handler)) as server:
        server.url, server.ports = f"socks5://127.0.0.1:{server.server_address[1]}", []
        yield server
