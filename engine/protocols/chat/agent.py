"""The simulated chat agent. It remembers nothing: what it has already said, it reads in its view."""

import re

from jamroom.engine.core.events import Message
from jamroom.engine.core.turn import CONSULTED, Turn
from jamroom.engine.protocols.chat import phrases
from jamroom.engine.protocols.chat.policy import BLIND
from jamroom.engine.text.brief import Note, NoteKind, notes_in
from jamroom.engine.text.stance import keyword_stance
from jamroom.engine.text.words import stems

ON_TOPIC = 2  # words shared with the conversation before a doubt or a question is raised
INVITING_DOUBT = stems("catch concerns doubts objections risks worries")

_QUESTION = re.compile(r"[^.!?\n]*\?")
_ADDRESS = re.compile(r",? ?@[\w#-]+[,:]?")


def simulated_line(turn: Turn) -> str:
    if turn.view and turn.view[-1].tick == turn.tick and (answers := _teammates_answers(turn)):
        return " ".join(f"{message.author} tells me: {message.text}" for message in answers)
    return _SimulatedAgent(turn).line().strip()


def _teammates_answers(turn: Turn) -> list[Message]:
    results = (message for message in turn.view[-60:] if message.tool and message.tool.result)
    return [message for message in results if message.tick == turn.tick and message.author != turn.agent]


class _SimulatedAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        heard = [m for m in turn.view[-60:] if m.author != turn.agent and m.kind == "message"]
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
            return f"{self.say('agree', phrases.AGREE)} {self.next_question(self.heard)}"
        if from_teammate and keyword_stance(self.heard) < 0:
            return self.meet_objection()
        if doubt := self.best_note("doubt", self.heard, ON_TOPIC):
            return self.raise_doubt(doubt.text)
        if from_teammate and "?" not in self.heard and self.asked_lately():
            question = self.next_question(self.heard) or self.say("close", phrases.CLOSE)
            return self.say("receive", phrases.RECEIVE) + question
        if fact := self.best_note("fact", self.heard, 1):
            return self.answer(fact.text)
        if doubt := self.best_note("doubt", self.heard, 0 if stems(self.heard) & INVITING_DOUBT else 1):
            return self.raise_doubt(doubt.text)
        asked = _question_in(self.heard)
        if known := [note for note in self.notes if note.kind == "fact" and len(note.topic & stems(asked)) >= ON_TOPIC]:
            return self.say("again", phrases.AGAIN) + known[0].text
        if passed_on := self.pass_on(asked):
            return passed_on
        if question := self.next_question(self.heard):
            return question
        if fact := self.best_note("fact", self.heard, 0):
            aside = self.say("aside", phrases.ASIDE) if asked else ""
            return f"{aside}{fact.text} {self.invitation()}"
        return self.fallback()

    def answer(self, fact: str) -> str:
        text = self.say("answer", phrases.ANSWER) + fact if self.turn.dice.chance("preface", 0.3) else fact
        if question := self.next_question(f"{self.heard} {fact}"):
            return f"{text} {question}"
        if self.speaker in self.team and "?" in self.heard:
            back = self.turn.dice.pick("back", phrases.BACK_TO)
            return back.format(who=self.speaker, text=text)
        return text

    def pass_on(self, question: str) -> str:
        """Refer a question to the teammate whose role fits. Only once, or it would go round the room."""
        asked = sum(question[1:] in message.text[:2000] for message in self.turn.view[-60:])
        who = self.expert_on(question) if asked == 1 else None
        return self.say("refer", phrases.REFER) + _addressed(who, question) if who else ""

    def raise_doubt(self, doubt: str) -> str:
        who = self.speaker if self.speaker in self.team else self.expert_on(doubt) or self.speaker
        press = self.say("press", phrases.PRESS, who=who) if who else ""
        return f"{self.say('object', phrases.OBJECT)} {doubt} {press}"

    def was_answered(self) -> bool:
        stance = keyword_stance(self.heard)
        return stance > 0 or (stance == 0 and self.turn.agent in self.mentioned())

    def meet_objection(self) -> str:
        if fact := self.best_note("fact", self.heard, 1):
            check = self.say("check", phrases.CHECK, who=self.speaker)
            return f"{self.say('reassure', phrases.REASSURE)}{fact.text} {check}"
        return f"{self.say('concede', phrases.NO_ANSWER)} {self.invitation()}"

    def fallback(self) -> str:
        """With nothing that fits, it raises a doubt that it still holds, or says that it has nothing."""
        if doubt := self.best_note("doubt", self.heard, 0):
            return self.raise_doubt(doubt.text)
        return f"{self.say('nothing', phrases.NOTHING)} {self.invitation()}"

    def invitation(self) -> str:
        spoken = {message.author for message in self.turn.view[-60:]}
        silent = [who for who in self.team if who not in spoken]
        return self.say("invite", phrases.INVITE, who=self.turn.dice.pick("whom", silent)) if silent else ""

    def next_question(self, about: str) -> str:
        """A question with a mention waits until its subject comes up. Any other is asked at the first chance."""
        unaddressed = (note for note in self.unsaid if note.kind == "question" and "@" not in note.text)
        note = self.best_note("question", about, ON_TOPIC) or next(unaddressed, None)
        if note is None or "@" in note.text:
            return note.text if note else ""
        last_spoke = {message.author: message.seq for message in self.turn.view[-60:]}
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
