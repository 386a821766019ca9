"""The history, or a tool's result, enters the chat a second time."""

from collections.abc import Collection, Iterable, Sequence

from jamroom.engine.core.events import Message
from jamroom.engine.findings.finding import MOST_OF_A_KIND, Batch, Detector, Finding
from jamroom.engine.state import State
from jamroom.engine.text.wording import excerpt

REMEMBERED = 2000  # of the first messages

FEWEST_COPIED = 3  # different messages; a person may well ask twice and get the same answer


class RepeatedHistory:
    """Finds the messages that repeat the start of the chat word for word, beginning with a person's task.

    Only the first such copy counts: a task that keeps coming back is a loop.
    """

    def __init__(self) -> None:
        self._opening: list[int] = []
        self._copied = 0
        self._done = False

    def copies(self, messages: Sequence[Message], agents: Collection[str]) -> list[Message]:
        if self._done:
            return []
        copies = []
        for message in messages:
            if message.kind == "note":
                continue
            fingerprint, opening = hash((message.author, message.text)), self._opening
            if not opening and (message.author in agents or not message.text.strip()):
                self._done = True
            elif len(opening) > max(1, self._copied) and fingerprint == opening[self._copied]:
                copies.append(message)
                self._copied += 1
            elif self._copied or len(opening) == REMEMBERED:
                self._done = True
            else:
                opening.append(fingerprint)
            if self._done:
                break
        return copies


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
                    tool = message.tool.name or "a tool"
                    detail = f'One call of {tool} got its result twice: "{excerpt(first.text)}"'
                    self._results.append(self.found(first.tick, message.tick, [first.author], detail, message.tick))

    def findings(self) -> Iterable[Finding]:
        yield from self._results
        copies = self._copies
        different = list({message.text: message for message in reversed(copies)}.values())
        if len(different) >= FEWEST_COPIED:
            detail = f'The first {len(copies):,} messages came again word for word, from "{excerpt(copies[0].text)}"'
            noticed = sorted(message.tick for message in different)[FEWEST_COPIED - 1]
            yield self.found(copies[0].tick, copies[-1].tick, dict.fromkeys(m.author for m in copies), detail, noticed)
