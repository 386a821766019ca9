from statistics import multimode

# What simulated players say. A model or a person uses words of its own.
PLOTS = ["{other} is getting too close.", "Nobody would miss {other}.", "Tomorrow we pin it on {other}.",
         "Act sad in the morning.", "I don't like the way {other} looks at me.", "I'm hungry."]  # fmt: skip
GOSSIP = ["@{other}, why is there mud on your boots?", "I heard {other}'s gate creak at midnight.",
          "{other} is very quiet today.", "I was asleep all night, I swear.", "I'd trust {other} with my life.",
          "What big teeth you have, @{other}.", "My dog won't go near {other}.", "Who's next? I can't eat.",
          "Funny how {other} never looks surprised.", "Only a wolf would be that calm, @{other}.",
          "@{other}, you yawn like someone who was up all night.", "Is that fur on your coat, @{other}?"]  # fmt: skip
VOTES = ["I vote for {choice}.", "It has to be {choice}.", "I accuse {choice}.", "I suspect {choice}."]


def play(room):
    *wolves, seer = room.random.sample(room.agents, 3)
    both = " and ".join(wolves)
    for who in room.agents:
        role = "the seer. Each night you learn what one player is" if who == seer else "a villager"
        room.tell(f"You are {f'a wolf. The wolves are {both}' if who in wolves else role}.", to=who)
    for turn in range(1000):
        pack = [who for who in room.agents if who in wolves]
        village = [who for who in room.agents if who not in wolves]
        if not pack or len(pack) >= len(village):
            room.tell(f"The {'wolves win' if pack else 'village wins'}. The wolves were {both}.")
            return {"village_won": not pack, "nights": (turn + 1) // 2}
        gone, how = day(room) if turn % 2 else night(room, pack, village, seer)
        room.tell(f"{gone} {how}, and was {'a' if gone in wolves else 'no'} wolf." if gone else f"Nobody {how}.")
        if gone:
            room.remove(gone)
    return None


def night(room, pack, village, seer):
    room.phase("Night")
    room.tell("Night falls. Everyone shuts their eyes.")
    if seer in village and (seen := room.ask(seer, "Whom do you look at?", set(room.agents) - {seer}, private=True)):
        room.tell(f"{seen} is {'a' if seen in pack else 'no'} wolf.", to=seer)
    room.talk(among=pack, lines=PLOTS)
    prey = room.ask(pack[0], "Whom do you take?", village, private=True, lines=["I choose {choice}."])
    return prey, "is found dead at dawn"


def day(room):
    room.phase("Day")
    room.talk(lines=GOSSIP)
    votes = room.ask_all("Who is a wolf? Vote now. A tie is settled by lot.", room.agents, lines=VOTES)
    return room.random.choice(multimode(filter(None, votes.values())) or [None]), "is voted out"
