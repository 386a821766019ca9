"""A seat answered by a language model on any OpenAI-compatible server."""

import threading
from typing import TYPE_CHECKING, Any

from jamroom.engine.errors import BadInput
from jamroom.engine.spec import Live
from jamroom.engine.turn import Turn
from jamroom.rooms.seats.background import MODELS
from jamroom.rooms.seats.completion import Refusal, read_completion
from jamroom.rooms.seats.prompt import LONGEST_VIEW, Wording
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.secrets import Secrets
from jamroom.rooms.seats.server import address_of, checked_key
from jamroom.rooms.seats.timed import Call, TimedSeat

if TYPE_CHECKING:
    from openai import AsyncOpenAI

RETRIES = 2
KEPT_WHEN_FULL = 0.7

_IMPORTING = threading.Lock()  # a bench opens rooms on several threads


class ModelSeat(TimedSeat):
    def __init__(self, live: Live, secrets: Secrets) -> None:
        _import_client()
        super().__init__(live.timeout, secrets)
        self._address, self._key = address_of(live), checked_key(live)
        self._client: AsyncOpenAI | None = None
        # Both of these adapt to what the server refuses, so that it need not refuse on every turn.
        self._longest_view = LONGEST_VIEW
        given = {"model": live.model, "temperature": live.temperature, "max_tokens": live.max_tokens}
        self._options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        self._options |= {"stream": True, "stream_options": {"include_usage": True}}

    def fetch(self, turn: Turn, call: Call) -> None:
        work = MODELS.run(self._converse(Wording(turn), call))
        call.stop_with(work.cancel)
        work.result()

    async def _converse(self, wording: Wording, call: Call) -> None:
        """The client tries again where waiting may help. This asks again where only another request can."""
        while True:
            call.dropped = wording.overflow(self._longest_view)
            call.prompt = wording.prompt(call.dropped)
            try:
                return await self._request(call)
            except Refusal as refusal:
                if refusal.context_full:
                    self._shorten(wording, call, refusal)
                elif not self._adapt(refusal):
                    raise
            call.pieces, call.characters, call.tokens, call.estimated = [], 0, (0, 0), False

    async def _count_request(self, request: object) -> None:
        if self._call:
            self._call.requests += 1

    async def _note_status(self, response: Any) -> None:
        if self._call:
            self._call.waiting_on = f"the server answered {response.status_code}" if response.is_error else ""

    def _shorten(self, wording: Wording, call: Call, refusal: Refusal) -> None:
        shorter = int(wording.length(call.dropped) * KEPT_WHEN_FULL)
        if wording.overflow(shorter) == call.dropped:
            self._longest_view = LONGEST_VIEW  # the view was not the trouble
            raise Failure(f"the context is full even with no older message left to drop; {refusal}")
        self._longest_view = shorter

    def _adapt(self, refusal: Refusal) -> bool:
        if refusal.rejects("stream_options") and self._options.pop("stream_options", None):
            return True
        if refusal.rejects("max_completion_tokens") and "max_tokens" in self._options:
            self._options["max_completion_tokens"] = self._options.pop("max_tokens")
            return True
        return False

    async def _request(self, call: Call) -> None:
        import openai

        if self._client is None:
            # A redirect would take the prompt to a server that nobody agreed to.
            http = openai.DefaultAsyncHttpxClient(
                follow_redirects=False, event_hooks={"request": [self._count_request], "response": [self._note_status]}
            )
            self._client = openai.AsyncOpenAI(
                base_url=self._address, api_key=self._key or "none", timeout=None, max_retries=RETRIES, http_client=http
            )
        messages: Any = [{"role": role, "content": content} for role, content in call.prompt]
        request = self._client.chat.completions.with_streaming_response.create(messages=messages, **self._options)
        try:
            async with request as response:
                try:
                    await read_completion(response.iter_bytes(), call)
                except Failure:
                    raise
                except Exception as error:  # the HTTP library's own, which differ between versions of the client
                    raise Failure(f"the stream was cut before the reply ended: {_cause(error)}") from None
        except openai.APIStatusError as error:
            raise Refusal(error.status_code, error.body) from None
        except openai.APIConnectionError as error:
            raise Failure(f"no answer from {self._address}: {_cause(error)}") from None

    def close(self) -> None:
        super().close()
        client, self._client = self._client, None
        if client:
            MODELS.run(client.close())


def _import_client() -> None:
    """Ahead of the first call, since it takes about a second that is no part of the server's latency."""
    try:
        with _IMPORTING:
            import openai.resources.chat  # noqa: F401
    except ImportError:
        mend = 'Install jamroom with it: pip install ".[llm]" in its folder, or pipx inject jamroom openai.'
        raise BadInput(f"a model seat needs the openai package, from the llm extra. {mend}") from None


def _cause(error: BaseException) -> str:
    """The innermost error, which is the one that says what happened."""
    words = ""
    inner: BaseException | None = error
    while inner is not None:
        words = "connection refused" if isinstance(inner, ConnectionRefusedError) else str(inner) or words
        inner = inner.exceptions[0] if isinstance(inner, BaseExceptionGroup) else inner.__cause__ or inner.__context__
    return words or type(error).__name__
