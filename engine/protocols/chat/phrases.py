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
    "Good catch, though I'd still ship it. ", "There is an answer that I'm happy with. ",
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
OPINION = (
    "I'd start with the smallest piece that proves the idea.",
    "The riskiest part should go first, while there is time to change course.",
    "We need one owner and a date, or it will drift.",
    "Let's write down what done means before anyone starts.",
    "A dry run would tell us more than another meeting.",
    "Whatever we choose, there has to be a quick way to undo it.",
    "I can have a first draft ready by tomorrow.",
    "Two of the open items look optional, so I'd cut them.",
    "Someone who wasn't in this chat should try it cold.",
    "Last time the handover was the slow part, so I'd rehearse that.",
    "Let's measure how things stand today, so we have something to compare with.",
    "I'll list our assumptions and mark the ones nobody has checked.",
)
FROM_ROLE = ("From the {role} side: ", "Wearing my {role} hat: ", "", "")
MISGIVING = (
    "Nobody has said what happens if it fails halfway.",
    "The schedule leaves no slack for surprises.",
    "We are leaning on a number that nobody has verified.",
    "It adds work for people who are not in this room.",
)
INVITE = (
    "@{who}, how does it look from your side?", "What do you think, @{who}?", "@{who}, anything to add?",
    "@{who}, do you see a catch?", "Your call on the next step, @{who}?",
)  # fmt: skip
