"""What a simulated voice says for its vote: a stand that fits its role, and a reason that fits the phase."""

from jamroom.engine.protocols.jam.chord import Part
from jamroom.engine.turn import Turn

# By role, then for a vote to reject, abstain and approve.
STANDS = {
    "builder": (
        ("I can't build on that.", "That won't hold together.", "Not in this shape."),
        ("Tools down for a moment.", "I'll wait for a firmer plan.", "My hands are free either way."),
        ("I can build that.", "Let's get it made.", "Hand it to me.", "Good enough to start on."),
    ),
    "explorer": (
        ("There's a better road than this.", "Too tame for me.", "We've been down this path."),
        ("Still wandering.", "I haven't picked a direction.", "Let me look around first."),
        ("Oh, I like where this goes.", "Worth a try.", "Let's push further.", "This opens doors."),
    ),
    "critic": (
        ("I'm against it.", "Not so fast.", "I don't buy it.", "That's a no from me."),
        ("I'll hold my fire.", "No verdict yet.", "Reserving judgement."),
        ("I can't fault it.", "Fine, you've won me over.", "It survives my checks."),
    ),
    "researcher": (
        ("The evidence points the other way.", "My notes say otherwise.", "The numbers don't back it."),
        ("Too little data to call.", "I'm still reading.", "The sources are split."),
        ("The evidence backs it.", "That matches my notes.", "The numbers hold up."),
    ),
    "integrator": (
        ("The pieces don't fit.", "That pulls us apart.", "I can't reconcile this."),
        ("I can see both sides.", "Listening before I lean.", "Let's hear everyone out."),
        ("It all fits.", "We can meet here.", "That ties it together.", "I'll carry this forward."),
    ),
}

# By phase, in the same order.
REASONS = {
    "research": (
        ("Three interviews is not a pattern.", "We only asked people who already like us.",
         "The survey is two years old.", "Nobody has looked at why the last attempt died."),
        ("Half the interviews are still to come.", "I want to see the support tickets first.",
         "The usage logs arrive tomorrow.", "One more competitor to go through."),
        ("Users keep describing the same pain.", "The support tickets tell one clear story.",
         "Two rivals tried it and left a gap.", "Eight of ten people asked for it unprompted."),
    ),
    "design": (
        ("It takes five screens to do one thing.", "The sketch has no error states.",
         "That data model will not survive a second feature.", "A newcomer would be lost by step two."),
        ("Both sketches have something.", "I need to click through a prototype.",
         "It depends on what we do about old accounts.", "The edge cases aren't drawn yet."),
        ("One screen, one decision.", "The prototype explains itself.",
         "It reuses what we already have.", "The interface is small and leaves room to grow."),
    ),
    "build": (
        ("That shortcut will cost us a month.", "The branch is too big to review.",
         "We're copying code we meant to delete.", "It drags in a library nobody maintains."),
        ("The first slice is still compiling.", "I'm waiting on the schema.",
         "Two branches have to merge before I know.", "Review is only half done."),
        ("The first slice runs end to end.", "Small commits, all green.",
         "The hard part turned out to be forty lines.", "It is behind a flag, so merging is cheap."),
    ),
    "test": (
        ("It falls over on an empty list.", "One run in twenty fails and nobody knows why.",
         "We have only tried the happy path.", "Latency doubles under load."),
        ("The long suite is still running.", "I can't reproduce the failure yet.",
         "Staging was down all morning.", "The results are within the noise."),
        ("A thousand random inputs and no crash.", "Every old bug has a test now.",
         "It held at ten times our traffic.", "The beta group found nothing serious."),
    ),
    "refine": (
        ("We are polishing the wrong corner.", "The rename made it harder to follow.",
         "That tweak undoes last week's fix.", "The wording is still full of jargon."),
        ("What's left is a matter of taste.", "Either wording would do.",
         "I'd sleep on the last two tweaks.", "The profile shows nothing big."),
        ("It's half the size and does the same.", "The messages finally sound human.",
         "Start-up dropped below a second.", "The rough edges are gone."),
    ),
    "ship": (
        ("Nobody has rehearsed the rollback.", "Not on a Friday afternoon.",
         "Support hasn't been told.", "There is no alert if it goes wrong."),
        ("I'd like one more night of metrics.", "Today or Monday, it's all the same to me.",
         "The release notes are with legal.", "On-call hasn't answered yet."),
        ("The rollback takes one command.", "Five percent first, then everyone.",
         "The checklist is all ticked.", "People are waiting for this."),
    ),
}  # fmt: skip

WITH = ("I'm with @{who}.", "Same as @{who}.", "@{who} has it right.", "Following @{who} here.")
AGAINST = ("Sorry, @{who}.", "I read it differently, @{who}.", "No, @{who}.", "Hear me out, @{who}.")


def simulated_line(turn: Turn) -> str:
    part: Part = turn.facts.notes
    stand = turn.fresh("stand", STANDS[turn.facts.me.role][part.vote + 1])
    reason = turn.fresh("reason", REASONS[part.phase][part.vote + 1])
    before = part.answering
    if before and before.value and part.vote and turn.dice.chance("answer", 0.6):
        address = turn.fresh("address", WITH if before.value == part.vote else AGAINST)
        return f"{address.format(who=before.voice)} {stand} {reason}"
    return f"{stand} {reason}"
