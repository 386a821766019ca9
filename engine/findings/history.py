"""Telling when a chat's history enters it a second time."""

from collections.abc import Collection, Sequence

from jamroom.engine.core.events import Message

REMEMBERED = 2000  # of the first messages


class RepeatedHistory:
    """A copy starts with the task that a person gave, and goes on word for word. Only the first copy is one:
    a task that keeps coming back is a loop."""

    def __init__(self) -> None:
        self._opening: list[int] = []
        self._copied = 0
        self._closed = False

    def copies(self, messages: Sequence[Message], agents: Collection[str]) -> list[Message]:
        if self._closed:
            return []
        copies = []
        for message in messages:
            if message.kind == "note":
                continue
            mark, opening = hash((message.author, message.text)), self._opening
            if not opening and (message.author in agents or not message.text.strip()):
                self._closed = True
            elif len(opening) > max(1, self._copied) and mark == opening[self._copied]:
                copies.append(message)
                self._copied += 1
            elif self._copied or len(opening) == REMEMBERED:
                self._closed = True
            else:
                opening.append(mark)
            if self._closed:
                break
        return copies
