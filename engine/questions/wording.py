"""A simulated agent's opinion in words. The phrases name no subject, so that they suit any room."""

from jamroom.engine.questions.facts import contains_phrase, favours, helps, normalised, phrases_of, quoted
from jamroom.engine.questions.opinion import Opinion
from jamroom.engine.text.wording import excerpt, named

QUOTED_CHARACTERS = 36

OPENING = ("My answer is {option}.", "I lean to {option}.", "I'd say {option}.", "So far it's {option} for me.")
AGREEING = (
    "I'm with {who}: {option}.", "Same as {who}: {option}.", "It's {option}, as {who} says.", "I get {option} too.",
    "Like {who}, I come down on {option}.", "Put me down for {option} as well.", "That makes sense, {who}: {option}.",
)  # fmt: skip
DIFFERING = (
    "I see it differently, {who}: {option}.", "Sorry, {who}, my answer is {option}.", "No, {who}: {option}.",
    "I read it another way, {who}: {option}.", "Here we part, {who}. I say {option}.",
)  # fmt: skip
HOLDING_OUT = (
    "Unlike you, {who}, I'm still for {option}.", "You haven't moved me, {who}. I stay with {option}.",
    "We still differ, {who}: {option}.", "Sorry, {who}, I keep to {option}.", "Unpersuaded, {who}. It's {option}.",
)  # fmt: skip
HOLDING = (
    "Still {option}.", "I stay with {option}.", "No change from me: {option}.", "My answer remains {option}.",
    "I'm keeping to {option}.", "Once more, {option}.", "I stand by {option}.", "As before, {option}.",
)  # fmt: skip
PERSUADED = (
    "{point} changes my mind: {option}.", "{point} tips it. Now I say {option}.",
    "{point} is news to me. That makes it {option}.", "{point} turns me round. I'm switching to {option}.",
)  # fmt: skip
FOLLOWING = (
    "With {who} behind it, I'll go along with {option}.", "I'll bow to {who} and take {option}.",
    "Then I give way to {who}: {option}.",
)  # fmt: skip
RETHINKING = ("On what is in front of me now, I switch to {option}.", "Weighing it again, I get {option}.")

SUPPORTING = ("", "", "It rests on this. ", "Here's why. ", "One reason: ")
CONCEDING = ("To be fair, this points the other way. ", "One thing doesn't fit. ", "Against that: ", "And yet: ")
ADDING = ("For what it's worth: ", "You should also know this. ", "Something else: ")
INVITING = (
    "@{who}, what do you have?", "Where do you stand, @{who}?", "@{who}, how does it look to you?",
    "Your view, @{who}?", "@{who}, what's your reading?", "And you, @{who}?",
)  # fmt: skip


def stand(opinion: Opinion, pinging: bool = False) -> str:
    """Where it stands, and why if that has changed. With `pinging`, an opponent is named with an @."""
    turn, option = opinion.turn, quoted(opinion.option)
    if opinion.changed:
        return change_of_mind(opinion)
    if opinion.opponents:
        who = f"@{opinion.opponents[-1]}" if pinging else opinion.opponents[-1]
        return turn.fresh("stand", HOLDING_OUT if opinion.before else DIFFERING).format(who=who, option=option)
    if opinion.before:
        return turn.fresh("stand", HOLDING).format(option=option)
    if opinion.allies:
        return turn.fresh("stand", AGREEING).format(who=opinion.allies[-1], option=option)
    return turn.fresh("stand", OPENING).format(option=option)


def change_of_mind(opinion: Opinion) -> str:
    turn, option = opinion.turn, quoted(opinion.option)
    if persuader := opinion.persuader:
        fact, message = persuader
        start = excerpt(fact.text, QUOTED_CHARACTERS)
        tells_it_again = any(contains_phrase(normalised(start), phrase) for phrase in phrases_of(fact))
        just_quoted = any(f"‘{start}’" in earlier.text for earlier in turn.view)
        point = f"What {message.author} said" + ("" if tells_it_again or just_quoted else f" (‘{start}’)")
        return turn.fresh("stand", PERSUADED).format(point=point, option=option)
    if opinion.allies:
        return turn.fresh("stand", FOLLOWING).format(who=named(opinion.allies), option=option)
    return turn.fresh("stand", RETHINKING).format(option=option)


def told(opinion: Opinion, plainly: bool = False) -> str:
    """The fact that it brings, introduced by how that bears on its option; `plainly`, only if it is against it."""
    fact, option = opinion.fact, opinion.option
    if fact is None:
        return ""
    if helps(fact, option, opinion.options):
        openers: tuple[str, ...] = ("",) if plainly else SUPPORTING
    elif any(favours(fact, rival, option) > 0 for rival in opinion.options):
        openers = CONCEDING
    else:
        openers = ("",) if plainly else ADDING
    return opinion.turn.dice.pick("opener", openers) + sentence(fact.text)


def answer(opinion: Opinion) -> str:
    """What comes first in a reply to a person, if one is waiting."""
    if opinion.asked_by is None:
        return ""
    if opinion.requested_fact:
        return f"@{opinion.asked_by.author} {sentence(opinion.requested_fact.text)}"
    return f"@{opinion.asked_by.author}" if opinion.fact else f"@{opinion.asked_by.author} I have nothing new."


def invitation(opinion: Opinion) -> str:
    """A question to someone who has not spoken in its view."""
    turn = opinion.turn
    spoken = {message.author for message in turn.view if message.desk == turn.facts.desk}
    silent = [who for who in opinion.evidence.readers if who not in spoken]
    return turn.fresh("invite", INVITING).format(who=turn.dice.pick("whom", silent)) if silent else ""


def spoken_line(opinion: Opinion, inviting: bool = True) -> str:
    """The whole turn. An opponent is handed the floor only with a new fact to answer."""
    invited = invitation(opinion) if inviting else ""
    fact = "" if opinion.requested_fact else told(opinion)
    parts = [answer(opinion), stand(opinion, pinging=inviting and bool(fact) and not invited), fact, invited]
    return " ".join(part for part in parts if part)


def sentence(text: str) -> str:
    text = " ".join(text.split())
    return f"{text}." if text[-1].isalnum() else text
