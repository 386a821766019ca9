"""The simulated chat agent. It remembers nothing: what it has already said, it reads in its view."""

import re

from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import CONSULTED, Turn
from jamroom.engine.protocols.chat.policy import BLIND
from jamroom.engine.text.brief import Note, NoteKind, notes_in
from jamroom.engine.text.stance import keyword_stance
from jamroom.engine.text.words import stems

# The wording that it puts round what its brief gives it.
ANSWER = ("Here's where it stands. ", "Glad you asked. ", "Quick update. ", "Here's what I have. ", "Sure. ")
RECEIVE = ("Thanks. ", "Good to know. ", "Got it. ", "That helps. ", "Right. ", "Understood. ", "Okay. ")
BACK_TO = ("@{who} {text}", "{text} Back to you, @{who}.", "{text} Over to you, @{who}.", "@{who} {text}")
OBJECT = (
    "That could be a blocker.", "Hold on.", "I have to push back here.", "I'm not comfortable with that.",
    "That worries me.", "I can't approve that yet.",
)  # fmt: skip
PRESS = (
    "@{who}, what do we do about it?", "@{who}, is there a plan for that?", "Can you answer that, @{who}?",
    "@{who}, what am I missing?", "How would you handle it, @{who}?",
)  # fmt: skip
REASSURE = (
    "Fair point, but I think we can go ahead. ", "I hear you, and I'm still comfortable. ",
    "Good catch, though I'd still go ahead. ", "There is an answer that I'm happy with. ",
)  # fmt: skip
CHECK = ("Does that cover it, @{who}?", "@{who}, is that enough?", "Would that do, @{who}?")
AGREE = (
    "That settles it. I'm on board.", "Then I withdraw my objection.", "Okay, I'm convinced.",
    "That works for me. +1", "With that in place, I agree.",
)  # fmt: skip
REFER = ("I don't know. ", "I'd only be guessing. ", "That is not my area. ", "I can't say. ", "I'll pass that on. ")
AGAIN = ("As I said: ", "No change there. ", "Once more, for the record. ")
ASIDE = ("All I can add is this. ", "I only know part of it. ", "This much I do know. ")
CLOSE = (
    "That answers it.", "Sounds good to me.", "Nothing more from my side.", "I'll put that in the notes.",
    "That's all I needed.", "Makes sense. Let's move on.", "Good, we can tick that off.",
    "No further questions here.", "Works for me.", "I'll plan around it.",
)  # fmt: skip

# For an agent whose brief has nothing to say on the matter.
NOTHING = (
    "I have nothing to add.", "Nothing on that from me.", "That is beyond what I was told.", "I'll leave it to others.",
    "No news here.", "I can't help there.", "My notes are silent.", "Nothing comes to mind.", "I'd only be repeating.",
    "Pass.", "I'm just listening.", "Not one for me.",
)  # fmt: skip
NO_ANSWER = ("I have no answer to that.", "That one I can't settle.", "I know nothing that would put it to rest.")
INVITE = (
    "@{who}, how does it look from your side?", "What do you think, @{who}?", "@{who}, anything to add?",
    "@{who}, do you see a catch?", "Any thoughts, @{who}?",
)  # fmt: skip


ON_TOPIC = 2  # words shared with the conversation before a doubt or a question is raised
INVITING_DOUBT = stems("catch concerns doubts objections risks worries")

_QUESTION = re.compile(r"[^.!?\n]*\?")
_ADDRESS = re.compile(r",? ?@[\w#-]+[,:]?")


def simulated_line(turn: Turn) -> str:
    if turn.view and turn.view[-1].tick == turn.tick and (answers := _teammates_answers(turn)):
        return " ".join(f"{message.author} tells me: {message.text}" for message in answers)
    return _SimulatedAgent(turn).line().strip()


def _teammates_answers(turn: Turn) -> list[Message]:
    results = (message for message in turn.recent if message.is_result)
    return [message for message in results if message.tick == turn.tick and message.author != turn.agent]


class _SimulatedAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        heard = [m for m in turn.recent if m.author != turn.agent and m.kind == "message"]
        self.prompt: Message | None = heard[-1] if heard else None
        self.heard = self.prompt.text[:2000] if self.prompt else ""
        self.speaker = self.prompt.author if self.prompt else ""
        self.said = [line[:2000] for line in turn.own_lines()[-60:]]
        self.notes = notes_in(turn.facts.brief)
        all_said = "\n".join(self.said)  # no note has a line break
        self.unsaid = [note for note in self.notes if not note.is_in(all_said)] if self.said else list(self.notes)
        if any(note.kind == "question" for note in self.unsaid):
            told = [stems(message.text) for message in heard if "?" not in message.text]
            self.unsaid = [n for n in self.unsaid if n.kind != "question" or not any(map(n.topic.issubset, told))]
        to = turn.facts.to
        within_reach = () if turn.reason in (BLIND, CONSULTED) else turn.facts.teammates
        self.team = {mate.id: mate for mate in within_reach if not to or mate.id in to}

    def line(self) -> str:
        from_teammate = self.speaker in self.team
        if from_teammate and self.said and keyword_stance(self.said[-1]) < 0 and self.was_answered():
            return f"{self.say('agree', AGREE)} {self.next_question(self.heard)}"
        if from_teammate and keyword_stance(self.heard) < 0:
            return self.meet_objection()
        if doubt := self.best_note("doubt", self.heard, ON_TOPIC):
            return self.raise_doubt(doubt.text)
        if from_teammate and "?" not in self.heard and self.asked_lately():
            question = self.next_question(self.heard) or self.say("close", CLOSE)
            return self.say("receive", RECEIVE) + question
        if fact := self.best_note("fact", self.heard, 1):
            return self.answer(fact.text)
        if doubt := self.best_note("doubt", self.heard, 0 if stems(self.heard) & INVITING_DOUBT else 1):
            return self.raise_doubt(doubt.text)
        asked = _question_in(self.heard)
        if known := [note for note in self.notes if note.kind == "fact" and len(note.topic & stems(asked)) >= ON_TOPIC]:
            return self.say("again", AGAIN) + known[0].text
        if passed_on := self.pass_on(asked):
            return passed_on
        if question := self.next_question(self.heard):
            return question
        if fact := self.best_note("fact", self.heard, 0):
            aside = self.say("aside", ASIDE) if asked else ""
            return f"{aside}{fact.text} {self.invitation()}"
        return self.fallback()

    def answer(self, fact: str) -> str:
        text = self.say("answer", ANSWER) + fact if self.turn.dice.chance("preface", 0.3) else fact
        if question := self.next_question(f"{self.heard} {fact}"):
            return f"{text} {question}"
        if self.speaker in self.team and "?" in self.heard:
            back = self.turn.dice.pick("back", BACK_TO)
            return back.format(who=self.speaker, text=text)
        return text

    def pass_on(self, question: str) -> str:
        """Refer a question to the teammate whose role fits. Only once, or it would go round the room."""
        asked = sum(question[1:] in message.text[:2000] for message in self.turn.recent)
        who = self.expert_on(question) if asked == 1 else None
        return self.say("refer", REFER) + _addressed(who, question) if who else ""

    def raise_doubt(self, doubt: str) -> str:
        who = self.speaker if self.speaker in self.team else self.expert_on(doubt) or self.speaker
        press = self.say("press", PRESS, who=who) if who else ""
        return f"{self.say('object', OBJECT)} {doubt} {press}"

    def was_answered(self) -> bool:
        stance = keyword_stance(self.heard)
        return stance > 0 or (stance == 0 and self.turn.agent in self.mentioned())

    def meet_objection(self) -> str:
        if fact := self.best_note("fact", self.heard, 1):
            check = self.say("check", CHECK, who=self.speaker)
            return f"{self.say('reassure', REASSURE)}{fact.text} {check}"
        return f"{self.say('concede', NO_ANSWER)} {self.invitation()}"

    def fallback(self) -> str:
        """With nothing that fits, it raises a doubt that it still holds, or says that it has nothing."""
        if doubt := self.best_note("doubt", self.heard, 0):
            return self.raise_doubt(doubt.text)
        return f"{self.say('nothing', NOTHING)} {self.invitation()}"

    def invitation(self) -> str:
        spoken = {message.author for message in self.turn.recent}
        silent = [who for who in self.team if who not in spoken]
        return self.say("invite", INVITE, who=self.turn.dice.pick("whom", silent)) if silent else ""

    def next_question(self, about: str) -> str:
        """A question with a mention waits until its subject comes up. Any other is asked at the first chance."""
        unaddressed = (note for note in self.unsaid if note.kind == "question" and "@" not in note.text)
        note = self.best_note("question", about, ON_TOPIC) or next(unaddressed, None)
        if note is None or "@" in note.text:
            return note.text if note else ""
        last_spoke = {message.author: message.seq for message in self.turn.recent}
        who = self.expert_on(note.text) or min(self.team, key=lambda who: last_spoke.get(who, -1), default=None)
        return _addressed(who, note.text) if who else note.text

    def asked_lately(self) -> bool:
        return bool(self.said) and "?" in self.said[-1] and self.turn.agent in self.mentioned()

    def mentioned(self) -> list[str]:
        return self.prompt.mentions if self.prompt else []

    def best_note(self, kind: NoteKind, about: str, least: int) -> Note | None:
        """The unsaid note that shares most words with `about`; a tie goes to the earlier one."""
        topic = stems(about)
        fitting = [note for note in self.unsaid if note.kind == kind and len(note.topic & topic) >= least]
        return max(fitting, key=lambda note: len(note.topic & topic), default=None)

    def expert_on(self, text: str) -> str | None:
        topic = stems(text)
        fit = {who: len(topic & stems(mate.role)) for who, mate in self.team.items() if who != self.speaker}
        return max(fit, key=fit.__getitem__) if any(fit.values()) else None

    def say(self, purpose: str, lines: tuple[str, ...], **blanks: str) -> str:
        return self.turn.fresh(purpose, lines).format(**blanks)


def _question_in(text: str) -> str:
    """The last question in a text, with its @mention removed."""
    questions = _QUESTION.findall(text[-300:])
    return _ADDRESS.sub("", questions[-1]).strip() if questions else ""


def _addressed(who: str, question: str) -> str:
    keeps_capital = question[1:2].isupper() or question.startswith(("I ", "I'"))
    return f"@{who}, {question[0] if keeps_capital else question[0].lower()}{question[1:]}"
