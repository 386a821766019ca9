"""What a simulated member says back to a person, from its own readings and the vote as it sees it."""

import re

from jamroom.engine.core.events import Message
from jamroom.engine.protocols.hive.outlook import Outlook
from jamroom.engine.text.markers import TOPIC_NAME
from jamroom.engine.text.wording import counted
from jamroom.engine.text.words import caseless


def answer_to(message: Message, outlook: Outlook) -> str:
    readings = outlook.notes.readings
    spoken = re.findall(TOPIC_NAME, caseless(message.text[:2000]))
    ranked = sorted(readings, key=readings.__getitem__, reverse=True)
    topic = next((word for word in spoken if word in readings or word in outlook.standings), None)
    parts = [f"@{message.author}", _reading(topic or ranked[0], ranked, outlook) if ranked else ""]
    leader = max(outlook.standings.values(), key=lambda standing: standing.support, default=None)
    if outlook.notes.blind:
        parts.append("I can't see the others' votes yet.")
    elif about := topic or (leader and leader.topic):
        backers = outlook.standings[about].support if about in outlook.standings else 0
        parts.append(f"I count {counted(backers, 'backer')} for #{about}, and it takes {outlook.notes.quorum}.")
    else:
        parts.append("Nothing is proposed yet.")
    return " ".join(filter(None, parts))


def _reading(topic: str, ranked: list[str], outlook: Outlook) -> str:
    readings = outlook.notes.readings
    if topic not in readings:
        return f"I have no reading of #{topic}."
    rival = next((other for other in ranked if other != topic), topic)
    lead = readings[topic] - readings[rival]
    where = "ahead of" if lead > 0 else "behind" if lead < 0 else "level with"
    return f"I score #{topic} at {readings[topic]}, {where} #{rival} at {readings[rival]}."
