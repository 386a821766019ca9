"""What is wrong with a model's reply that its server did not call an error."""

import re

from jamroom.rooms.seats.completion import CHARACTERS_PER_TOKEN
from jamroom.rooms.seats.reply_cleaning import closing_alone, without_thoughts
from jamroom.rooms.seats.seat import Failure
from jamroom.rooms.seats.timed import CUT_OFF, SeatCall

SPARSEST_TOKENS = 7  # characters to a token; English has about four
SHORTEST_DOUBTED = 2000  # characters; no context is smaller


class ReplyJudge:
    def __init__(self) -> None:
        self._opens_thinking = False  # the model's template begins each reply inside a thought

    def judge(self, call: SeatCall) -> None:
        """A reply that came whole may still hold no speech, or answer less than was sent."""
        sent = sum(len(re.sub(r"(\W)\1+", r"\1", content)) for _, content in call.prompt)  # a run costs few tokens
        if sent > SHORTEST_DOUBTED and 0 < SPARSEST_TOKENS * call.tokens[0] < sent and not call.estimated:
            call.warning = (
                f"the server counted {call.tokens[0]:,} prompt tokens of about {sent // CHARACTERS_PER_TOKEN:,} sent, "
                "so the model may not have seen the start of this view. "
                "Raise its context (Ollama's num_ctx), or lower window."
            )
        raw = "".join(call.pieces)
        has_closed = closing_alone(raw) is not None
        still_thinking, self._opens_thinking = (
            self._opens_thinking and not has_closed,
            self._opens_thinking or has_closed,
        )
        if call.finish not in CUT_OFF or (without_thoughts(raw) and not still_thinking):
            return
        if call.finish != "length":
            raise Failure(f"the server ended the reply before it said anything: {call.finish}")
        if call.has_thought or raw.strip():
            raise Failure("it spent its whole budget of tokens thinking, and said nothing. Raise its max_tokens")
        raise Failure("it ran out of tokens before it said anything (max_tokens)")
