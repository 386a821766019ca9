"""The history, or a tool's result, enters the chat a second time."""

from collections.abc import Iterable

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt

FEWEST_COPIED = 3  # different messages; a person may well ask twice and get the same answer


class DeliveredTwice(Detector):
    kind = "delivered_twice"
    advice = "Add only new messages to the history after a handoff, and let one agent alone answer each call."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._copies: list[Message] = []
        self._answered: dict[str, Message] = {}  # since the last call, by the id of the call
        self._results: list[Finding] = []

    def read(self, batch: Batch) -> None:
        self._copies += batch.copies.values()
        for message in batch.tools:
            if not (message.tool and message.tool.result):
                self._answered.clear()
            elif message.tool.call and message.seq not in batch.copies:
                first = self._answered.setdefault(message.tool.call, message)
                if first is not message and first.text == message.text and len(self._results) < MOST_OF_A_KIND - 1:
                    detail = (
                        f'One call of {message.tool.name or "a tool"} got its result twice: "{excerpt(first.text)}"'
                    )
                    self._results.append(self.found(first.tick, message.tick, [first.author], detail, message.tick))

    def findings(self) -> Iterable[Finding]:
        yield from self._results
        copies = self._copies
        different = list({message.text: message for message in reversed(copies)}.values())
        if len(different) >= FEWEST_COPIED:
            detail = f'The first {len(copies):,} messages came again word for word, from "{excerpt(copies[0].text)}"'
            noticed = sorted(message.tick for message in different)[FEWEST_COPIED - 1]
            yield self.found(copies[0].tick, copies[-1].tick, dict.fromkeys(m.author for m in copies), detail, noticed)
