"""The wording that live seats are sent, as Jinja templates.

A model gets two messages: `SYSTEM`, which holds the `BRIEFING`, and `TURN`, which holds the view and the protocol's
rules for this reply. The whole view goes in one user message, with each speaker named in the text, because servers
ignore a message's `name` and disagree about assistant messages that come last or twice in a row.

A line that holds only a {% tag %} adds nothing to the text, and a final line break is dropped.
"""

# It is given the fields of a `Briefing`.
BRIEFING = """\
{% if not speaks %}
You help to run a group chat, and take no part in it. Answer in exactly the form that is asked for.
{% else %}
You are {{ me }} in a group chat, at the desk #{{ desk }}.
{% if teammates %}
Your teammates: {{ teammates | join(", ") }}.
{% endif %}
{% if unheard_by %}
These teammates cannot read what you say: @{{ unheard_by | join(", @") }}.
{% endif %}
People: @{{ people | join(", @") }}.
{% if to %}
Your reply is private to {{ to | join(", ") }}.
{% endif %}
{% if also_addressed %}
Also addressed: {{ also_addressed | join(", ") }}.
{% endif %}
{% if brief | trim %}
Your brief, which nobody else has seen:
{{ brief | trim }}
{% endif %}
{% if question %}
The group must choose one of: {{ question.options | join("; ") }}.
{% if question.facts %}
What you know (the others may know different things):
{% for fact in question.facts %}
- {{ fact }}
{% endfor %}
{% endif %}
{% endif %}
{% if notes and notes | string %}
{{ notes }}
{% endif %}
{% endif %}
"""

# A room may replace these two. `rooms/seats/prompt.py` lists what they are given.
SYSTEM = """\
{{ turn.briefing }}
Write only your own reply. Do not put your name in front of it, and never write lines for anyone else.
"""

# Without a question at the end, small models copy the chat out instead of answering it.
TURN = """\
{% if turn.summary %}
Your summary of the earlier chat:
{{ turn.summary }}

{% endif %}
{% if lines %}
The chat so far{{ ", without its oldest messages" if dropped }}:
{{ lines | join("\\n") }}
{% else %}
Nothing has been said to you yet.
{% endif %}

{{ turn.rules }}
What do you, {{ turn.agent }}, say?
"""

SUMMARY = """\
{% if turn.summary %}
The summary so far:
{{ turn.summary }}

{% endif %}
These messages are about to be forgotten:
{{ lines | join("\\n") }}

{{ turn.rules }}
"""

SUMMARY_RULES = (
    "Write one summary of all of the above, in at most 150 words, for {{ agent }} to read in its place. "
    "Keep names, numbers, decisions and who said what. Write only the summary."
)

TEAMMATE_RULES = "A teammate asks you this in private. Answer it in one to three sentences."

# For a seat with no function calling. It is added to the turn's prompt.
WRITTEN_TOOLS = """\
{% for result in turn.results %}
You called {{ result.call }}, and got: {{ result }}
{% endfor %}
{% if turn.may_call %}
To use a tool first, write a line such as: !call NAME {"argument": "value"}
{% for tool in tools %}
- {{ tool }}
{% endfor %}
{% else %}
You can call no more tools on this turn.
{% endif %}
"""

CHAT_RULES = """\
{% if question %}
In one to three sentences, name the one option that you back, and say what you know.
{%- else %}
Reply to the latest message in one to three sentences.
{%- endif %}
{% if blind %}
 Nobody sees another's answer until all have answered.
{% else %}
 To hand over to a teammate, mention their @handle.
{% endif %}
{% if question %}
{{ answer_request }}
{% endif %}
"""

GAME_RULES = """\
{% if instruction.action == "talk" %}
It is your turn to talk. Say one to three sentences.
{% else %}
The master asks you: {{ instruction.text }}
{% endif %}
{% if instruction.choices %}
The choices are: {{ instruction.choices | join("; ") }}. {{ answer_request }}
{% endif %}
"""

ANSWER_RULES = """\
{{ question.author }} said to you: {{ question.text }}
Answer @{{ question.author }} in one to three sentences: say what you back and why, or that you do not know.
This is not your turn in the room. Use your own words, and keep secret whatever you are meant to keep secret.
"""

WHISPERS = "To be read only by some teammates, start your reply with !whisper and their @handles."

SELECTOR = """\
{{ message.author }} wrote:
{{ message.text }}

Who should answer?
{% for member in members %}
- {{ member.id }}: {{ member.role or "a member" }}
{% endfor %}
Reply with one id only.
"""


def render(template: str, /, **values: object) -> str:
    """Fill in a template. The values stay text, whatever they hold."""
    from jamroom.engine.core import templates  # here, since a room with no live seat words no prompt

    return templates.render(template, values)
