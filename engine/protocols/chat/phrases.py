"""The wording that simulated chat agents put round what their briefs give them."""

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
