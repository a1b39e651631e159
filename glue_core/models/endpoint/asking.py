"""Get the replies to many messages: side by side, each paid for once, and kept as it comes."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from glue_core import datasets
from glue_core.errors import InputError
from glue_core.models.cache import Cache
from glue_core.models.endpoint.chat import Chat, Reply, RequestError, connect
from glue_core.models.endpoint.settings import Endpoint
from glue_core.models.job import cache_folder
from glue_core.notices import Fix, fix
from glue_core.text import counted, listed

TRIAL = 20  # replies


class Requests:
    """The requests of one command. `replies` starts with those that earlier commands got."""

    def __init__(self, endpoint: Endpoint, messages: Iterable[str], *, skip_failed: bool) -> None:
        self._endpoint, self._skip_failed = endpoint, skip_failed
        settings = dict(sorted(endpoint.extra_body.items()))
        self.cache = Cache.at(cache_folder(), "chat", str(endpoint.url), endpoint.model, settings)
        # Shortest first, so that a prompt which is too long for the model holds up no other.
        distinct = sorted(dict.fromkeys(messages), key=len)
        self.replies: dict[str, Reply] = {}
        for (message,), kept in self.cache.read_bytes([(text,) for text in distinct]).items():
            if (reply := Reply.model_validate_json(kept)).holds_under(endpoint.max_tokens):
                self.replies[message] = reply
        self.to_send = [message for message in distinct if message not in self.replies]
        self.failures: list[str] = []  # what came in the place of each reply that is missing
        self._done = self._failed_in_a_row = 0
        self._retried: dict[int, set[str]] = defaultdict(set)  # why, in each tenth of the work

    def send(self, progress: datasets.Progress) -> None:
        """Ask for the missing replies. Unless failures are to be skipped, any is an error."""
        if self.to_send:
            try:
                asyncio.run(self._send(progress))
            except ExceptionGroup as errors:  # the first one stopped the other requests
                raise errors.exceptions[0] from None
        if self.failures and not (self._skip_failed and self.replies):
            raise self._incomplete()

    def failures_in_words(self) -> str:
        """Say how many requests failed, and with what."""
        (commonest, times), *others = Counter(self.failures).most_common()
        which = f", {times:,} of them" if others else ""
        return f"{counted(len(self.failures), 'request')} failed{which} with {commonest}."

    async def _send(self, progress: datasets.Progress) -> None:
        def on_retry(reason: str) -> None:
            self._retried[self._tenths_done()].add(reason)
            self._report(progress)

        async def work(chat: Chat, messages: Iterator[str], *, first: bool = False) -> None:
            for message in messages:
                await self._ask(chat, message, first=first)
                self._done += 1
                self._report(progress)

        self._report(progress)
        async with connect(self._endpoint, on_retry) as chat, asyncio.TaskGroup() as workers:
            # The first goes alone, so that a wrong key or model costs one request.
            await work(chat, iter(self.to_send[:1]), first=True)
            rest = iter(self.to_send[1:])
            for _ in range(self._endpoint.concurrency):
                workers.create_task(work(chat, rest))

    async def _ask(self, chat: Chat, message: str, *, first: bool) -> None:
        try:
            reply = await chat.ask(message, first=first)
        except RequestError as error:
            self.failures.append(str(error))
            self._failed_in_a_row += 1
            if self._should_give_up():
                raise self._incomplete(chat.models_hint()) from None
        else:
            self.cache.write_bytes({(message,): reply.model_dump_json().encode()})
            self.replies[message] = reply
            self._failed_in_a_row = 0
            if len(self.replies) == TRIAL < len(self.to_send):
                self._check_not_all_cut_off()

    def _check_not_all_cut_off(self) -> None:
        """Spare the user from paying for a whole run of replies that cannot be read."""
        if all(reply.cut_off for reply in self.replies.values()):
            limit = self._endpoint.max_tokens
            raise InputError(
                f"The limit of {counted(limit, 'token')} cut off all of the first {TRIAL} replies, "
                "so no more were asked for. To go on with this limit, run the same command again.",
                fix("To give the model more room,", max_tokens=str(4 * limit)),
                code="all_cut_off",
            )

    def _should_give_up(self) -> bool:
        # Failures take long, so every worker may be held up by one. One more means an outage.
        is_outage = self._failed_in_a_row > self._endpoint.concurrency + 1
        if self._skip_failed:
            return is_outage and not self.replies
        return is_outage or not self.replies

    def _tenths_done(self) -> int:
        return 10 * self._done // len(self.to_send)

    def _report(self, progress: datasets.Progress) -> None:
        """A log gets a line whenever the words change, so they do that only now and then."""
        words = f"Requests: {10 * self._tenths_done()}% done"
        if reasons := self._retried[self._tenths_done()]:
            words += f", retrying after {listed(sorted(reasons))}"
        progress(self._done, len(self.to_send), words)

    def _incomplete(self, hint: str = "") -> InputError:
        if not self.replies:
            advice = "Check the model's name, the URL and the key."
            if self._is_rate_limited():
                advice = "Try again later, or check your account's limits."
            return InputError(
                f"{self._endpoint.url} gave no reply from {self._endpoint.model}. "
                f"{self.failures_in_words()}{hint} {advice}",
                *self._fixes(),
                code="no_reply",
            )
        missing = sum(message not in self.replies for message in self.to_send)
        return InputError(
            f"{self.failures_in_words()} No run was saved, but the replies so far are kept. Run "
            f"the same command again to send only the {counted(missing, 'request')} left.",
            *self._fixes(),
            fix("To save the run without the examples that fail,", skip_failed=True),
            code="requests_failed",
        )

    def _is_rate_limited(self) -> bool:
        return any(failure.startswith("status 429") for failure in self.failures)

    def _fixes(self) -> Iterator[Fix]:
        if self._is_rate_limited() and self.replies and self._endpoint.concurrency > 1:
            yield fix("To send fewer at a time,", concurrency="1")
        if any("timeout" in failure for failure in self.failures):
            yield fix("To wait longer,", timeout=None)
        if any("context" in failure or "max_tokens" in failure for failure in self.failures):
            yield fix("To leave more room for the prompt by a shorter reply,", max_tokens=None)
