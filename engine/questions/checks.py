"""Errors and warnings about a room's question and facts."""

from collections.abc import Iterator

from jamroom.engine.core import limits
from jamroom.engine.core.errors import BadInput, unknown
from jamroom.engine.core.events import OPERATOR
from jamroom.engine.core.spec import Question, RoomSpec
from jamroom.engine.questions.facts import contains_phrase, leaders, normalised, phrases_of, topic_of, totals

OPTIONS = ("question", "options")


def check_options(spec: RoomSpec) -> None:
    if spec.question is None:
        if spec.facts:
            raise BadInput('facts need a question. Add [question] with options = ["…", "…"].', ("facts",))
        return
    if not spec.takes_a_question:
        raise BadInput(f"a {spec.protocol} room does not decide a question. Use chat, hive or jam.", ("question",))
    _check_distinct(spec.question)


def check_facts(spec: RoomSpec) -> None:
    if spec.question is None:
        return
    if len(spec.facts) > limits.FACTS:
        raise BadInput(f"{len(spec.facts):,} facts are over the limit of {limits.FACTS:,}.", ("facts",))
    everyone, ids = dict.fromkeys((*spec.ids, OPERATOR)), set()
    for index, fact in enumerate(spec.facts):
        if fact.id in ids:
            raise BadInput(f'the id "{fact.id}" is taken by an earlier fact. Choose another.', ("facts", index, "id"))
        ids.add(fact.id)
        for option in fact.weighs:
            if option not in spec.question.options:
                raise unknown("option", option, spec.question.options, ("facts", index, "weighs"))
        if fact.known_by == ():
            fix = "Name who does, or take known_by out to mean everyone."
            raise BadInput(f"nobody knows this fact. {fix}", ("facts", index, "known_by"))
        for who in fact.known_by or ():
            if who not in everyone:
                raise unknown("participant", who, everyone, ("facts", index, "known_by"))


def _check_distinct(question: Question) -> None:
    if len(question.options) < 2:
        raise BadInput("fewer than two options leave nothing to decide. Give two or more.", OPTIONS)
    if len(question.options) > limits.OPTIONS:
        raise BadInput(f"{len(question.options)} options are over the limit of {limits.OPTIONS}.", OPTIONS)
    by_topic: dict[str, str] = {}
    for option in question.options:
        if not (topic := topic_of(option)):
            raise BadInput(f'the option "{option}" has no letter or digit to be named by. Add one.', OPTIONS)
        if topic in by_topic:
            raise BadInput(f'"{option}" cannot be told from "{by_topic[topic]}". Reword one of them.', OPTIONS)
        by_topic[topic] = option
    if question.answer and question.answer not in question.options:
        raise unknown("option", question.answer, question.options, ("question", "answer"))


def question_cautions(spec: RoomSpec) -> Iterator[str]:
    if (question := spec.question) is None:
        return
    simulated = [agent for agent in spec.agents if agent.simulated]
    best = leaders(totals(spec.facts, question.options))
    if simulated and not any(fact.weighs for fact in spec.facts):
        yield "No fact weighs for or against an option, so simulated agents can only guess. Add weighs to the facts."
    elif simulated and question.answer and best != [question.answer]:
        favoured = " and ".join(f'"{option}"' for option in best)
        yield f'All the facts together favour {favoured}, so nobody can be sure of the answer, "{question.answer}".'
    if briefed := [agent.id for agent in simulated if agent.brief]:
        yield f"With a question, simulated agents talk from [[facts]] and not from a brief ({briefed[0]} has one)."
    texts = {fact.id: normalised(fact.text) for fact in spec.facts}
    everything = "\n".join([normalised(spec.task), *texts.values()])
    for fact in spec.facts:
        for mark in phrases_of(fact)[1:]:
            if everything.count(mark) == texts[fact.id].count(mark):
                continue
            others = (id for id, text in texts.items() if id != fact.id and contains_phrase(text, mark))
            if contains_phrase(normalised(spec.task), mark):
                yield f'The task holds "{mark}", a mark of the fact "{fact.id}", so it counts as said at tick 0.'
            elif other := next(others, None):
                yield f'The fact {other} holds "{mark}", a mark of {fact.id}, so telling one counts as telling both.'
