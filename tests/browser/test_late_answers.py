"""An answer that comes late never writes to another entry of the history."""

import queue
import socket
import socketserver
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.servers import address_has, drawn

ENTRIES = "navigation.entries().map(entry => entry.url)"


class Slowed(socketserver.BaseRequestHandler):
    """Pass requests on to the dashboard, and its answers back after the server's `delay`."""

    def handle(self):
        answers = queue.Queue()
        with socket.create_connection(self.server.dashboard) as dashboard, suppress(OSError):
            threading.Thread(target=self.listen, args=(dashboard, answers), daemon=True).start()
            threading.Thread(target=self.answer, args=(answers,), daemon=True).start()
            while data := self.request.recv(2**16):
                dashboard.sendall(data)

    def listen(self, dashboard, answers):
        with suppress(OSError):
            while data := dashboard.recv(2**16):
                answers.put((time.monotonic() + self.server.delay, data))
        answers.put(None)

    def answer(self, answers):
        with suppress(OSError):
            for due, data in iter(answers.get, None):
                time.sleep(max(0, due - time.monotonic()))
                self.request.sendall(data)
            self.request.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def slowed(site):
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Slowed)
    server.daemon_threads, server.delay = True, 0
    server.dashboard = ("127.0.0.1", urlsplit(site).port)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_back_twice_in_quick_succession_leaves_every_entry_as_it_was(page, slowed):
    page.goto(f"http://127.0.0.1:{slowed.server_address[1]}/?board=Dev&own=true")
    drawn(page)
    for name in ("tfidf", "t5-small"):
        page.get_by_label(f"Compare {name}", exact=True).last.check()
    for link in ("Compare these two", "Its page: t5-small"):
        page.get_by_role("link", name=link, exact=True).click()
        drawn(page)
    board, compare, _model = entries = page.evaluate(ENTRIES)
    slowed.delay = 0.4
    for pause in (20, 150):
        page.evaluate("ms => { history.back(); setTimeout(() => history.back(), ms); }", pause)
        expect(page.get_by_role("link", name="Compare these two")).to_be_visible()
        drawn(page)
        assert (page.url, page.evaluate(ENTRIES)) == (board, entries)
        page.go_forward()
        expect(page.get_by_text("t5-small is ahead of tfidf")).to_be_visible()
        drawn(page)
        assert page.url == compare
        page.go_forward()
        drawn(page)


def test_a_late_answer_keeps_what_was_sorted_and_ticked_meanwhile(page, slowed):
    page.goto(f"http://127.0.0.1:{slowed.server_address[1]}/")
    drawn(page)
    page.get_by_role("button", name="Options").click()
    page.get_by_role("combobox", name="Average").click()
    slowed.delay = 1
    page.get_by_role("option", name="Small tasks").click()
    page.get_by_role("link", name="CoLA MCC").dispatch_event("click")
    page.get_by_label("Compare T5", exact=True).dispatch_event("click")
    expect(page.get_by_role("link", name="WNLI acc")).to_have_count(0)
    address_has(page, "preset=Small", "sort=CoLA", "rows=T5")
    drawn(page)
    expect(page.locator("tbody th").first).to_have_text("ERNIE")


def test_a_late_answer_to_back_does_not_scroll_from_rows_unfolded_meanwhile(page, slowed):
    page.goto(f"http://127.0.0.1:{slowed.server_address[1]}/?board=Dev")
    drawn(page)
    unfold = page.get_by_role("link", name="unranked models")
    unfolded = page.locator(".gb-rows [data-tags~=more]").first
    unfold.click()
    slowed.delay = 1
    page.go_back()
    expect(unfolded).not_to_be_attached()
    unfold.click()
    drawn(page)
    expect(unfolded).to_be_in_viewport()
