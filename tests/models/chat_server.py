"""An OpenAI-compatible server on loopback, which fails in the ways that real ones do."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.datasets.hub import running

# The toy benchmark's labels show in one word.
CUES = {
    "good": "positive",
    "bad": "negative",
    "always": "entailment",
    "maybe": "neutral",
    "never": "contradiction",
}
STALL, HANG_UP = "stall", "hang up"


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", model="tiny-chat", **more):
    message = {"role": "assistant", "content": content, **more}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response(200, {"object": "chat.completion", "model": model, "choices": [choice]})


def error(status, message, **more):
    """It asks for the shortest wait, so that the client's retries take no time."""
    return Response(status, {"error": {"message": message, **more}}, {"retry-after-ms": "1"})


@dataclass
class Request:
    path: str
    headers: dict
    body: dict | None
    attempt: int = 1  # with this message

    @property
    def message(self):
        return self.body["messages"][0]["content"]

    @property
    def label(self):
        """The right answer to an example of the toy benchmark."""
        words = self.message.rpartition("\n")[0].split()
        return next((CUES[word] for word in words if word in CUES), "neutral")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(Request(self.path, self.lower_case_headers(), None))
        listed = {"data": [{"id": name} for name in self.server.models]}
        self.send(Response(200, listed) if self.path == "/v1/models" else self.not_found())

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, self.lower_case_headers(), body)
        with server.lock:
            request.attempt += server.messages.count(request.message)
            server.seen.append(request)
        if self.path != "/v1/chat/completions":
            return self.send(self.not_found())
        response = server.respond(request) or completion(f"It is {request.label}.")
        if response == STALL:
            server.ending.wait()
        elif response != HANG_UP:
            self.send(response)
        return None

    def not_found(self):
        return Response(404, {"detail": "Not Found"})

    def lower_case_headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def send(self, response):
        is_page = isinstance(response.body, str)
        content = (response.body if is_page else json.dumps(response.body)).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(response.status)
            self.send_header("content-type", "text/html" if is_page else "application/json")
            self.send_header("content-length", str(len(content)))
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """Set `respond` to a function of a `Request`. Where it gives None, the answer is right."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models, self.seen = ["tiny-chat"], []
        self.respond = lambda request: None
        self.lock, self.ending = threading.Lock(), threading.Event()

    @property
    def chats(self):
        return [request for request in self.seen if request.body]

    @property
    def messages(self):
        return [request.message for request in self.chats]


@contextmanager
def chat_server():
    with running(ChatServer()) as server:
        try:
            yield server
        finally:
            server.ending.set()
