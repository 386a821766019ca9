"""One call to a model, and the hooks that it passes through.

The proxy makes a `Flow` of each call and hands it to the `Pipeline`. Each hook in turn may read it, edit it, make it
wait or answer it. If none answers, the proxy sends it to the model's server. Then each hook sees the outcome.

    MaskingHook -> Replay -> Recorder -> EditingHook -> HoldingHook -> the server

Hooks do not know of each other, and all run on the proxy's thread.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from jamroom.engine.llm.content import Fields, fields_of
from jamroom.engine.llm.history import ServerHistory
from jamroom.engine.llm.request import Request
from jamroom.engine.provenance.transcriber import CallOutcome, OpenCall


class CallRefused(Exception):
    """Raised by a hook to stop a call. The program gets the message as an error."""


@dataclass(eq=False)
class Flow:
    original: Fields  # the body as the program sent it
    request: Request  # as it goes to the model
    call: OpenCall  # as it is saved
    on_edit: Callable[["Flow"], None]
    outcome: CallOutcome | None = None  # as the program gets it; a hook sets it to answer in the server's place
    saved_outcome: CallOutcome = field(default_factory=CallOutcome)

    def edit(self, request: Request) -> None:
        self.request = request
        self.on_edit(self)

    def add_line(self, line: str, at: int | None = None) -> None:
        """It goes after the first `at` entries, or else after all."""
        request, api = self.request, self.request.api
        entries = api.entries(request.body)
        before, after = (entries, []) if at is None else (entries[:at], entries[at:])
        body = api.with_line(request.body | {api.history: before}, line)
        body |= {api.history: [*api.entries(body), *after]}
        self.edit(replace(request, body=body, added=[*request.added, line]))


class Hook:
    async def request(self, flow: Flow) -> None:
        """A call has arrived. It goes no further until this returns."""

    def edited(self, flow: Flow) -> None:
        """A hook has changed the request."""

    def response(self, flow: Flow) -> None:
        """The call has its outcome, and the program does not know yet."""


class Pipeline:
    """A hook that fails costs the call its record, and `on_unread` is told why. The call itself goes on."""

    def __init__(self, hooks: Sequence[Hook], on_change: Callable[[], None], on_unread: Callable[[str], None]) -> None:
        self.history = ServerHistory()
        self.in_flight: tuple[Flow, ...] = ()  # replaced and never changed, as the screen's thread reads it
        self._hooks, self._on_change, self.on_unread = hooks, on_change, on_unread
        self._abandoned: list[tuple[Fields, asyncio.Task[Flow | None]]] = []

    async def begin(self, kind: str, body: Fields, agent: str, session: str) -> Flow | None:
        """Wait until the hooks let a call through. Returns None if it cannot be read.

        A client that gives up waiting and sends the call again gets the same flow, so that it makes one turn.
        """
        waiting = next((each for each in self._abandoned if each[0] == body), None)
        if waiting:
            self._abandoned.remove(waiting)
        task = waiting[1] if waiting else asyncio.create_task(self._run_hooks(kind, body, agent, session))
        try:
            flow = await asyncio.shield(task)
        except asyncio.CancelledError:
            self._abandoned.append((body, task))
            raise
        if flow and flow.outcome is None:
            self.in_flight += (flow,)
            self._on_change()
        return flow

    async def _run_hooks(self, kind: str, body: Fields, agent: str, session: str) -> Flow | None:
        try:
            request, partial = self.history.request(kind, body)
            if not request.api.entries(body) and not request.items and not partial:
                raise ValueError("it has no messages")
            flow = Flow(body, request, OpenCall(request, agent, partial, session), self._edited)
            for hook in self._hooks:
                await hook.request(flow)
        except CallRefused:
            raise
        except Exception as error:
            self._failed(error)
            return None
        return flow

    def _edited(self, flow: Flow) -> None:
        for hook in self._hooks:
            hook.edited(flow)

    def end(self, flow: Flow, outcome: CallOutcome) -> None:
        is_ours, flow.outcome = flow.outcome is not None, outcome
        self.in_flight = tuple(each for each in self.in_flight if each is not flow)
        try:
            if 0 < outcome.status < 300:
                self.history.remember(flow.request.kind, flow.request.body, fields_of(outcome.response), is_ours)
            for hook in self._hooks:
                hook.response(flow)
        except Exception as error:
            self._failed(error)

    def _failed(self, error: Exception) -> None:
        self.on_unread(str(error) if type(error) is ValueError else f"jamroom failed on it ({error!r})")

    async def close(self) -> None:
        for _, task in self._abandoned:
            task.cancel()
        await asyncio.gather(*(task for _, task in self._abandoned), return_exceptions=True)
        for flow in self.in_flight:
            self.end(flow, CallOutcome(error="the program ended before the answer came"))
