"""The ground rules as a live seat is told them: only the moves that count on this turn."""

from jamroom.engine.core.turn import Rules, Turn
from jamroom.engine.protocols.crew.beliefs import Beliefs
from jamroom.engine.protocols.crew.ownership import Ownership

_CLASH = {
    "none": "If claims clash, start over.",
    "negotiate": "If claims clash, negotiate.",
    "first_wins": "If claims clash, the earlier one wins.",
}


def rules_for(turn: Turn) -> Rules:
    beliefs: Beliefs = turn.facts.notes
    policy = beliefs.policy
    lines = ["Reply in one or two sentences. Your teammates act at the same time, so your view may be out of date."]
    lines += _next_step(turn, beliefs)
    if beliefs.me.failures and policy.recover:
        lines.append("If a write failed on a missing folder, say so and put `$ mkdir FOLDER` on a line of its own.")
    if beliefs.me.unreported:
        lines.append(f"Once you see that it is built, say {policy.signal('ready', beliefs.me.unreported[:1])}.")
    if policy.redundancy_cost:
        lines.append("Do not repeat what anyone has said or built.")
    if policy.listen_signal:
        lines.append("End with §end to go back to listening.")
    lines.append("Write signals and tool lines without backticks.")
    return Rules("\n".join(lines))


def _next_step(turn: Turn, beliefs: Beliefs) -> list[str]:
    policy, board = beliefs.policy, beliefs.me.board
    if not beliefs.unbuilt:
        done = "Every part is built. If you agree that the job is complete, say !despawn."
        return [
            "You may use `$ read PATH` or `$ edit PATH`, on a line of its own.",
            *([done] if policy.completion else []),
        ]
    if not board.planned and (policy.deliberation == "unbounded" or board.messages < policy.deliberation):
        return ["Discuss the design. Do not build yet."]
    if policy.phases and beliefs.phase == "design":
        return ["Say !consensus if you accept the design."]
    if policy.decompose == "agreed" and not board.planned and not policy.assign:
        return ["Say !plan, and how the job divides into parts."]
    ownership = Ownership(beliefs, turn.dice)
    share, lines = ownership.share(), []
    if policy.claims != "none" and not policy.assign:
        if share is None and not ownership.held:
            wanted = policy.signal("claim", (ownership.free or beliefs.unbuilt)[:1])
            wanted = "!claim all" if policy.decompose == "whole" else wanted
            free = policy.listed(ownership.free) or "nothing"
            lines.append(f"Claim your work before you build, as in {wanted}. Free: {free}.")
        if share is None:
            lines.append(_CLASH[policy.tie_break])
        if ownership.must_acknowledge():
            lines.append("Say !acknowledge to accept your teammates' claims.")
    if policy.phases and beliefs.phase == "plan":
        return [*lines, "Say !ready when you know your part."]
    if parts := beliefs.unbuilt if share is None and (policy.action_bias or policy.claims == "none") else share:
        only_if = "If you will not wait for agreement, build" if share is None else "Build"
        lines.append(f"{only_if} a part by saying !build and its name, as in {policy.signal('build', parts[:1])}.")
    return lines
