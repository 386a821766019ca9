"""Calls that wait for the operator."""

import asyncio
from dataclasses import dataclass, field

from jamroom.engine.llm.content import Fields
from jamroom.engine.provenance.transcriber import OpenCall


@dataclass(eq=False)
class PendingCall:
    """A call on its way. `call` has the request as it is recorded, and `body` as it is sent."""

    call: OpenCall
    asked: Fields  # the body as the program sent it
    body: Fields
    answer: str | None = None  # the operator's, in the model's place
    let_go: bool = False  # set by the screen, ahead of `released`
    released: asyncio.Event = field(default_factory=asyncio.Event)


class Gate:
    """The screen reads `held` from its own thread, so that is replaced, never changed."""

    def __init__(self, holding: bool) -> None:
        self.holding = holding
        self.held: tuple[PendingCall, ...] = ()
        self._given_up: list[PendingCall] = []

    def hold(self, pending: PendingCall) -> None:
        self.held += (pending,)

    async def wait(self, pending: PendingCall) -> None:
        try:
            await pending.released.wait()
        except asyncio.CancelledError:
            self._given_up.append(pending)
            raise

    def retried(self, body: Fields) -> PendingCall | None:
        """The held call that a client gave up on, and now makes again."""
        pending = next((each for each in self._given_up if each.asked == body), None)
        if pending:
            self._given_up.remove(pending)
        return pending

    def release(self, pending: PendingCall) -> None:
        self.held = tuple(each for each in self.held if each is not pending)
        pending.released.set()
