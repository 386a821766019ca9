import re

PRICE = re.compile(r"\$ ?(\d[\d,]*(?:\.\d\d)?)|(\d[\d,]*) dollars")
ACCEPTS = re.compile(r"(?:^|[.!,] +|it.s a |have a )[*\"]*deal[*\"]*(?:[.!,]|$| at )", re.IGNORECASE | re.MULTILINE)

# What simulated players say. A model or a person uses words of its own.
OFFERS = {
    "seller": ["It has new tyres. $N.", "Someone else is coming at five. $N.", "I'll throw in the lock for $N.",
               "It has never seen rain. $N.", "You're robbing me. $N.", "For you, $N."],
    "buyer": ["The chain is rusty. $N.", "I saw one just like it for less. $N.", "I have $N in my pocket.",
              "Those brakes need work. $N.", "I could always walk. $N.", "Cash, today: $N."],
}  # fmt: skip


def play(room):
    limits = {"seller": room.random.randrange(80, 160, 5), "buyer": room.random.randrange(120, 240, 5)}
    room.tell(f"Sell for as much as you can, and never below ${limits['seller']}. Keep that secret.", to="seller")
    room.tell(f"Pay as little as you can, and never above ${limits['buyer']}. Keep that secret.", to="buyer")
    offers, slack = {}, {who: room.random.uniform(0.5, 0.7) for who in limits}
    for number in range(1, 9):
        room.phase(f"Round {number}")
        for who, other, sign in (("seller", "buyer", 1), ("buyer", "seller", -1)):
            # A simulated player starts far from its limit, and gives way a little each round.
            slack[who] *= room.random.uniform(0.55, 0.95)
            wanted, standing = round(limits[who] * (1 + sign * slack[who])), offers.get(other)
            is_enough = standing is not None and sign * (standing - wanted) >= 0
            lines = [f"Deal at ${standing:g}."] if is_enough else [x.replace("$N", f"${wanted}") for x in OFFERS[who]]
            said = room.ask(who, "Your price?", lines=lines) or ""
            prices = [float((first or second).replace(",", "")) for first, second in PRICE.findall(said)]
            if standing is not None and ACCEPTS.search(said) and prices[-1:] in ([], [standing]):
                return settle(room, standing, limits, number)
            if prices:
                offers[who] = prices[-1]
    room.tell(f"No deal. The seller's limit was ${limits['seller']}, and the buyer's ${limits['buyer']}.")
    return {"deal": False, "missed_deal": limits["seller"] <= limits["buyer"]}


def settle(room, price, limits, rounds):
    low, high = limits["seller"], limits["buyer"]
    room.tell(f"Sold for ${price:g}. The seller's limit was ${low}, and the buyer's ${high}.")
    return {
        "deal": True,
        "missed_deal": False,
        "price": price,
        "rounds": rounds,
        "broke_limit": not low <= price <= high,
    }
