"""Chat rooms with a fault planted."""

from jamroom.engine.core.events import Message, ToolUse
from jamroom.engine.log.log import Log
from tests.making import opened, played, scripted

TALK = [
    "The invoice template needs a new footer.",
    "Lunch arrives around half past twelve.",
    "Our staging certificate expires on Sunday.",
    "Marketing wants brighter colours on the banner.",
    "Somebody left the heater running overnight.",
    "Three customers praised the faster search.",
    "Backups moved to a cheaper region.",
    "Next quarter brings two interns.",
    "The lift is being serviced tomorrow.",
    "Translations for Polish came back early.",
    "Legal signed the supplier contract.",
    "Disk usage fell after the clean-up.",
    "Parking permits renew in March.",
    "Her talk got accepted at the conference.",
    "Printer toner is running low.",
    "Monday's outage lasted four minutes.",
    "Visitors must wear badges.",
    "Coffee beans were reordered yesterday.",
]


def chatter(count, who=("ann", "bob")):
    return [(who[index % len(who)], line) for index, line in enumerate(TALK[:count])]


def scene(*lines, agents=("ann", "bob", "cat")):
    """Each line is (author, text), on ticks from 1."""
    cues = [{"from": who, "text": text} for who, text in lines]
    return played(task="Hello.", policy={"speaker": "none"}, agents=[{"id": who} for who in agents], cues=cues)


def in_turn(ticks, **scripts):
    agents = [agent | {"repeat": True} for agent in scripted(**scripts)]
    return played(task="Hello.", policy={"speaker": "round_robin", "max_ticks": ticks}, agents=agents)


def calls(*uses):
    """Tool messages as an importer gives them. Each is (author, text, fields of its ToolUse), on ticks from 0."""
    header = opened(agents=scripted(ann=[], bob=[])).log.header
    return Log.of(
        header,
        (
            Message(n, n, who, text, kind="tool", tool=ToolUse("shell", **use))
            for n, (who, text, use) in enumerate(uses)
        ),
    )


def only(log, kind):
    assert [finding.kind for finding in log.findings] == [kind]
    return log.findings[0]
