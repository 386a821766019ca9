"""Why an agent was called: another's tool call, a handoff, a selector's choice, or a tool's result."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from jamroom.engine.provenance.inferred import InferredMessage, Occurrence
from jamroom.engine.provenance.messages import CODE, RECENT, MessageIndex
from jamroom.engine.provenance.names import Name, NameConfidence, agent_behind, name_from, target_of
from jamroom.engine.provenance.prompts import PromptSignature

_HANDS_OVER = re.compile("transfer|hand_?off", re.IGNORECASE)  # any other tool passes on only its task


class CallReason(NamedTuple):
    reason: str = "called"
    name: Name = Name()  # that the agent was called by
    cause: InferredMessage | None = None  # the tool call that led there
    is_quoted: bool = False  # the request holds that call, so this is no guess

    def in_words(self, who: str) -> str:
        if self.cause:
            verb = "handed over to" if self.reason == "handoff" else "asked"
            tool = self.cause.tool.name if self.cause.tool else "code"
            return f"{self.cause.author} {verb} {who} with {tool} at tick {self.cause.tick:,}"
        return f"the selector chose {self.name.text or who}" if self.reason == "selector" else ""


class ReasonFinder:
    def __init__(self, messages: MessageIndex) -> None:
        self._messages = messages
        self._pending: list[CallReason] = []  # handoffs and choices that no call has taken up

    def note_choice(self, choice: str) -> None:
        self._pending = [CallReason("selector", name_from(choice, NameConfidence.CALLED))]

    def note_handoffs(self, messages: Sequence[InferredMessage]) -> None:
        for each in messages:
            if each.tool and not each.tool.result and (name := target_of(each.tool.name, each.arguments)).text:
                self._pending.append(CallReason("handoff", name, each))

    def note_answered(self, why: CallReason) -> None:
        self._pending = [each for each in self._pending if each.cause and each.cause is not why.cause][-RECENT:]

    def reason(
        self, occurrences: Sequence[Occurrence], offered: Collection[str], signature: PromptSignature, goes_on: bool
    ) -> CallReason:
        """`goes_on` is whether the call carries on its own agent's thread."""
        held = {each.message for each in occurrences} if self._pending else set()
        if not goes_on and (task := self._task_in(occurrences, offered)):
            # An agent that was set a task may hand it over, and then the next one is shown both.
            handoffs = (why for why in self._pending if why.cause and why.cause in held and not why.cause.is_a_parent)
            handoff = next((why for why in handoffs if _follows(why.cause, task.cause)), None)
            return handoff._replace(is_quoted=True) if handoff else task
        for why in sorted(self._pending, key=lambda why: why.cause in held)[::-1]:
            if why.cause is None:
                return why
            tool, caller = why.cause.tool.name if why.cause.tool else "", why.cause.reply_of
            is_the_caller = caller is not None and caller.signature == signature and not signature.is_empty
            is_to_itself = tool in offered and why.name.key in tool.lower()  # nobody is offered that
            is_named = why.name.key == signature.name.key
            is_anothers = goes_on or is_to_itself or (is_the_caller and tool in offered) or why.cause.is_a_parent
            lacks_its_task = why.cause.has_parts and why.cause not in held and not _HANDS_OVER.search(tool)
            if is_named or not (is_anothers or lacks_its_task):
                return why._replace(is_quoted=why.cause in held and not is_the_caller)
        return CallReason("tool result" if occurrences and _is_a_result(occurrences[-1]) else "called")

    def _task_in(self, occurrences: Sequence[Occurrence], offered: Collection[str]) -> CallReason | None:
        """A tool call that has no result yet, or code that is running, whose argument is this agent's task."""
        replies = [each for each in occurrences if each.message.reply_of]
        # A request that has the caller's own results pasted in is about its history, as a summariser's is.
        results = (each.message.by for each in occurrences if each.role == "user" and _is_a_result(each))
        shown = {turn.thread for turn in results if not isinstance(turn, str)}
        for each in reversed(replies):
            call, caller = each.message, each.message.reply_of
            if each.role not in ("user", "system") or (caller and caller.thread in shown and not each.kept):
                continue
            if call.tool and call in self._messages.awaited and (call.tool.name not in offered or len(replies) == 1):
                reason = "handoff" if target_of(call.tool.name, call.arguments).text else "tool call"
                return CallReason(reason, agent_behind(call.tool.name, call.arguments), call, True)
            if each.kept and call.has_parts and CODE.search(call.text) and caller and not caller.next:
                return CallReason("tool call", Name(), call, True)
        return None


def _follows(call: InferredMessage | None, task: InferredMessage | None) -> bool:
    """Whether a call was made in the thread that a task began."""
    return call is not None and call.reply_of is not None and call.reply_of.parent is task


def _is_a_result(occurrence: Occurrence) -> bool:
    tool = occurrence.message.tool
    return occurrence.role == "result" or (tool is not None and tool.result)
