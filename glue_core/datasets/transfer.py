"""Get one file over the network, and name the cause when that fails.

huggingface_hub does the requests. It reads `HF_ENDPOINT`, `HF_TOKEN` and the proxy settings, and
waits out a rate limit. It is imported late, because most commands download nothing.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from glue_core.errors import InputError, first_line
from glue_core.notices import fix

OFFLINE_FIX = fix("To import a copy of the data instead,", command="data import PATH")
_OFFLINE_SETTINGS = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "TRANSFORMERS_OFFLINE")


class Transfers:
    """The downloads of one command. A host that has failed as a whole is not asked again."""

    def __init__(self) -> None:
        self._failed_hosts: dict[str, InputError] = {}
        self._last: tuple[str, bytes] | None = None

    def get(self, url: str) -> bytes:
        """Download a file. The last one is kept, since splits that share a zip come in a row."""
        if self._last is None or self._last[0] != url:
            check_online()
            import httpx2
            from huggingface_hub.utils import http_backoff

            with self._explained(url):
                # A host that is down fails at once: there may be another address to try.
                timeout = httpx2.Timeout(30, connect=10)
                response = http_backoff("GET", url, timeout=timeout, retry_on_exceptions=())
                self._last = url, response.raise_for_status().content
        return self._last[1]

    def from_hub(self, dataset: str, path: str, folder: str) -> Path:
        """Download a dataset's file into `folder`, so that no copy stays in the hub's cache."""
        check_online()
        from huggingface_hub import hf_hub_download, hf_hub_url
        from huggingface_hub.utils import disable_progress_bars

        url = hf_hub_url(dataset, path, repo_type="dataset")
        with self._explained(url), disable_progress_bars():
            return Path(hf_hub_download(dataset, path, repo_type="dataset", cache_dir=folder))

    @contextmanager
    def _explained(self, url: str) -> Iterator[None]:
        host = _host(url)
        if host in self._failed_hosts:
            raise self._failed_hosts[host]
        try:
            yield
        except Exception as error:  # those of the hub, its HTTP client and Xet share no other base
            reason, whole_host = _cause(url, error)
            problem = InputError(reason, OFFLINE_FIX)
            if whole_host:
                self._failed_hosts[host] = problem
            raise problem from error


def check_online() -> None:
    """Refuse to download if one of Hugging Face's offline settings is on."""
    for name in _OFFLINE_SETTINGS:
        if os.environ.get(name, "").upper() in ("1", "TRUE", "YES", "ON"):
            raise InputError(f"Downloads are turned off ({name} is set).", OFFLINE_FIX)


def incomplete(url: str) -> str:
    """Word the error for a download that is cut short or is another file."""
    return (
        f"The download from {_redacted(url)} is incomplete, or is not the expected file. Nothing "
        "was saved. Try again."
    )


def _cause(url: str, error: BaseException) -> tuple[str, bool]:
    """Say what went wrong, and whether the host's other files would fail in the same way."""
    from urllib.request import getproxies, proxy_bypass

    import httpx2
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    if isinstance(error, LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    why = _redacted(first_line(error))
    if isinstance(error, HfHubHTTPError | httpx2.HTTPStatusError):
        return _refusal(url, error.response.status_code, error.response.reason_phrase)
    if isinstance(error, httpx2.RemoteProtocolError | httpx2.ReadError):
        return incomplete(url), False
    # A proxy of a kind that httpx does not know is a ValueError.
    if isinstance(error, httpx2.TransportError) or "proxy" in why.casefold():
        proxies = getproxies()
        scheme = urlsplit(url).scheme if urlsplit(url).scheme in proxies else "all"
        if scheme not in proxies or proxy_bypass(_host(url)):
            return f"{_host(url)} does not answer ({why}). Check the network, and try again.", True
        return (
            f"{_host(url)} cannot be reached through the proxy {_redacted(proxies[scheme])} "
            f"({why}). Check {scheme.upper()}_PROXY, which can be an http:// or a socks5:// "
            "address."
        ), True
    if isinstance(error, OSError) and error.filename:
        return (
            f"The download needs {error.filename}: {error.strerror}. Free some space or check its "
            "permissions. Hugging Face's own files go in HF_HOME, which you can set to any folder "
            "that you can write to."
        ), True
    return f"{_redacted(url)} could not be downloaded ({why}).", False


def _refusal(url: str, status: int, phrase: str) -> tuple[str, bool]:
    if status == 429:
        return (
            f"{_host(url)} is limiting downloads (429 {phrase}). Wait a few minutes, and try "
            "again. The Hugging Face Hub allows more if you set HF_TOKEN."
        ), True
    if status == 401:
        return (
            f"{_host(url)} wants a valid sign-in (401 {phrase}). For the Hugging Face Hub or a "
            "mirror of it, check HF_TOKEN."
        ), True
    return f"{_redacted(url)} answered {status} {phrase}.", status >= 500


def _host(url: str) -> str:
    return urlsplit(_redacted(url)).netloc


def _redacted(text: str) -> str:
    """Remove the user name and password that an address may hold."""
    return re.sub(r"(^|//)[^/@\s]+@", r"\1", text)
