"""A seat answered by a language model on any OpenAI-compatible server."""

import asyncio
import json
import threading
from time import monotonic
from typing import TYPE_CHECKING, Any

from jamroom.engine.core.errors import BadInput
from jamroom.engine.core.spec import Live
from jamroom.engine.core.turn import ToolRequest, Turn
from jamroom.rooms.io.secrets import Secrets
from jamroom.rooms.seats.background import MODELS
from jamroom.rooms.seats.completion import ReplyChecker, read_completion
from jamroom.rooms.seats.prompt import LONGEST_VIEW, TurnPrompts
from jamroom.rooms.seats.python import Toolbox
from jamroom.rooms.seats.refusal import Refusal, Unreachable, parsed
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.server import address_of, checked_key
from jamroom.rooms.seats.timed import SeatCall, TimedSeat

if TYPE_CHECKING:
    from openai import AsyncOpenAI

RETRIES = 2
FIRST_WAIT = 0.5  # seconds; it doubles
KEPT_WHEN_FULL = 0.7
ERROR_BYTES = 64 * 1024

_ABOUT_TOOLS = ("tool_choice", "parallel_tool_calls")
_IMPORTING = threading.Lock()  # a bench opens rooms on several threads

# By address and key. A room's seats share them, since each is slow to make.
Clients = dict[tuple[str, str], "AsyncOpenAI"]


class ModelSeat(TimedSeat):
    def __init__(self, live: Live, secrets: Secrets, toolbox: Toolbox, clients: Clients) -> None:
        _import_client()
        super().__init__(live.timeout, secrets)
        self._address, self._key = address_of(live), checked_key(live)
        self._clients = clients
        self._checker = ReplyChecker()
        self._toolbox, self._further = toolbox, live.request
        # Both of these adapt to what the server refuses, so that it need not refuse on every turn.
        self._longest_view = LONGEST_VIEW
        given = {"model": live.model, "temperature": live.temperature, "max_tokens": live.max_tokens}
        self._options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        self._options |= {"stream": True, "stream_options": {"include_usage": True}}

    def fetch(self, turn: Turn, call: SeatCall) -> None:
        tools = [{"type": "function", "function": schema} for schema in self._toolbox.schemas(turn, call)]
        # Servers refuse a field about tools in a request that offers none, such as one for a summary.
        further = {key: value for key, value in self._further.items() if tools or key not in _ABOUT_TOOLS}
        if tools:
            further |= {"tools": tools} | ({} if turn.may_call else {"tool_choice": "none"})
        work = MODELS.run(self._request_with_retries(turn, further, call))
        call.stop_with(work.cancel)
        work.result()

    async def _request_with_retries(self, turn: Turn, further: dict[str, Any], call: SeatCall) -> None:
        """Retry after a passing error, and change the request after an error that a change would mend."""
        waits, prompts, rounds = 0, TurnPrompts(turn), _messages_of_rounds(turn)
        while True:
            call.dropped = prompts.overflow(self._longest_view)
            messages = [*({"role": role, "content": text} for role, text in prompts.prompt(call.dropped)), *rounds]
            call.prompt = tuple((message["role"], _in_words(message)) for message in messages)
            try:
                await self._request(messages, further, call)
                return self._checker.check(call)
            except Refusal as refusal:
                if refusal.is_retryable and waits < RETRIES:
                    await _wait(call, refusal, FIRST_WAIT * 2**waits)
                    waits += 1
                elif refusal.context_full:
                    self._shorten(prompts, call, refusal)
                elif not self._adapt(refusal, call):
                    raise
                if self.may_retry and not self.may_retry():
                    raise
            call.pieces, call.characters, call.tokens, call.estimated = [], 0, (0, 0), False

    @staticmethod
    async def _refuse_on_error(response: Any) -> None:
        """The client would read an error's body however long it is."""
        if not response.is_success:
            body = b""
            async for piece in response.aiter_bytes():
                if len(body := body + piece[:ERROR_BYTES]) >= ERROR_BYTES:
                    break
            raise Refusal(response.status_code, parsed(body), response.headers)

    def _shorten(self, prompts: TurnPrompts, call: SeatCall, refusal: Refusal) -> None:
        shorter = int(prompts.length(call.dropped) * KEPT_WHEN_FULL)
        if prompts.overflow(shorter) == call.dropped:
            self._longest_view = LONGEST_VIEW  # the view was not the trouble
            raise Failure(f"the context is full even with no older message left to drop; {refusal}")
        self._longest_view = shorter

    def _adapt(self, refusal: Refusal, call: SeatCall) -> bool:
        if refusal.rejects("stream_options") and self._options.pop("stream_options", None):
            return True
        if refusal.rejects("max_completion_tokens") and "max_tokens" in self._options:
            self._options["max_completion_tokens"] = self._options.pop("max_tokens")
            return True
        if refusal.rejects("temperature") and self._options.pop("temperature", None) is not None:
            call.warning = "the model rejects this temperature, so it runs at its own."
            return True
        return False

    async def _request(self, messages: Any, further: dict[str, Any], call: SeatCall) -> None:
        import openai

        if (client := self._clients.get((self._address, self._key))) is None:
            # A redirect would take the prompt to a server that nobody agreed to.
            http = openai.DefaultAsyncHttpxClient(
                follow_redirects=False, event_hooks={"response": [self._refuse_on_error]}
            )
            client = self._clients[self._address, self._key] = openai.AsyncOpenAI(
                base_url=self._address, api_key=self._key or "none", timeout=None, max_retries=0, http_client=http
            )
        call.requests += 1
        completions = client.chat.completions.with_streaming_response
        request = completions.create(messages=messages, extra_body=further, **self._options)
        try:
            async with request as response:
                try:
                    await read_completion(response.iter_bytes(), call)
                except Failure:
                    raise
                except Exception as error:  # the HTTP library's own, which differ between versions of the client
                    raise Failure(f"the stream was cut before the reply ended: {_cause(error)}") from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, Refusal):  # some versions of the client wrap what a hook raises
                raise error.__cause__ from None
            raise Unreachable(f"no answer from {self._address}: {_cause(error)}") from None

    def close(self) -> None:
        super().close()
        if client := self._clients.pop((self._address, self._key), None):  # a room's seats are closed together
            MODELS.run(client.close())


def _messages_of_rounds(turn: Turn) -> list[dict[str, Any]]:
    """The calls that the model has made on this turn, each followed by its result."""
    messages: list[dict[str, Any]] = []
    for each in turn.rounds:
        calls = [_as_sent(result.call) for result in each.results]
        messages.append({"role": "assistant", "content": each.text, "tool_calls": calls})
        messages += [{"role": "tool", "tool_call_id": r.call.id, "content": str(r)} for r in each.results]
    return messages


def _as_sent(call: ToolRequest) -> dict[str, Any]:
    """Some servers refuse an earlier call whose arguments are not a JSON object, though their own model wrote it."""
    try:
        is_object = isinstance(json.loads(call.arguments), dict)
    except (ValueError, RecursionError):
        is_object = False
    arguments = call.arguments if is_object else json.dumps({"text": call.arguments} if call.arguments else {})
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _in_words(message: dict[str, Any]) -> str:
    calls = [str(ToolRequest(**each["function"])) for each in message.get("tool_calls", ())]
    return "\n".join(filter(None, [message["content"], *calls]))


async def _wait(call: SeatCall, refusal: Refusal, usual: float) -> None:
    if refusal.wait is not None and monotonic() + refusal.wait > call.deadline:
        raise Failure(f"it was asked to wait {refusal.wait:g} s, which is past its timeout; {refusal}")
    call.waiting_on = str(refusal)
    await asyncio.sleep(usual if refusal.wait is None else refusal.wait)
    call.waiting_on = ""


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
