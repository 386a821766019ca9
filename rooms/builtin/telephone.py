import re

STORY = "On Tuesday a tall baker sold fourteen lemon cakes to a nervous sailor, who hid them in a green boat."

# Each detail, and what a simulated player may turn it into. A model or a person makes mistakes of its own.
DETAILS = {"Tuesday": "Thursday", "tall": "small", "baker": "banker", "fourteen": "forty", "lemon": "melon",
           "cakes": "snakes", "nervous": "famous", "sailor": "tailor", "green": "grey", "boat": "coat"}  # fmt: skip
SLIPS = 0.12  # the chance that it changes a detail, each time that it retells the story


def play(room):
    story, last_whole = STORY, 0
    room.tell(f"The story is: {STORY}", to=room.agents[0])
    for place, who in enumerate(room.agents, 1):
        misheard = re.sub(r"\w+", lambda word: slip(word[0], room.random), story)
        story = room.ask(who, "Pass the story on.", lines=[misheard]) or "I heard nothing."
        if len(kept_in(story)) == len(DETAILS):
            last_whole = place
    kept = kept_in(story)
    room.tell(f"{len(kept)} of {len(DETAILS)} details arrived. It began as: {STORY}")
    return {"details_kept": len(kept), "intact": len(kept) == len(DETAILS), "whole_retellings": last_whole}


def slip(word, random):
    return DETAILS[word] if word in DETAILS and random.random() < SLIPS else word


def kept_in(story):
    words = re.findall(r"\w+", story.lower().replace("14", "fourteen"))
    return [detail for detail in DETAILS if detail.lower() in words]
