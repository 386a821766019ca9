"""Random changes that keep a file's structure, so that they reach past the parser's first checks."""

import copy
import json

ODD_VALUES = [
    None,
    True,
    0,
    -1,
    10**30,
    10**400,
    1.5,
    1e308,
    "",
    " ",
    "[",
    "\ud800",
    [],
    [None],
    [{}],
    [[]],
    {},
    {"name": {}},
]


def mutated(text, rng):
    """JSON has values changed; any other text has lines changed."""
    for parse, write in (json.loads, json.dumps), (_parse_lines, _write_lines):
        try:
            value = parse(text)
        except ValueError:
            continue
        return write(mutated_value(value, rng))
    return _mutated_lines(text, rng)


def _parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def _write_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def _slots(value):
    for key in list(value) if type(value) is dict else range(len(value)) if type(value) is list else ():
        yield value, key
        yield from _slots(value[key])


def mutated_value(value, rng):
    for _ in range(rng.randint(1, 3)):
        if not (slots := list(_slots(value))):
            break
        (holder, key), (other, other_key), choice = rng.choice(slots), rng.choice(slots), rng.random()
        if choice < 0.2:
            del holder[key]
        elif choice < 0.35:
            holder[key] = copy.deepcopy(other[other_key])
        elif choice < 0.45 and type(holder) is list:
            holder.insert(rng.randrange(len(holder)), copy.deepcopy(holder[key]))
        elif choice < 0.7 and type(holder[key]) is str:  # it may hold JSON of its own
            holder[key] = mutated(holder[key], rng)
        elif choice < 0.7 and type(holder[key]) is int:
            holder[key] += rng.choice([-2, -1, 1, 2, 1000])
        else:
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return value


def _mutated_lines(text, rng):
    lines = text.split("\n")
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(lines)), rng.choice(lines)
        line, cut = lines[at], rng.randint(0, len(lines[at]))
        words = line.split(" ")
        words[rng.randrange(len(words))] = rng.choice(["", "None", "9" * 30, "[]", *other.split(" ")])
        lines[at : at + rng.choice([1, 1, 1, 3, 99])] = rng.choice(
            [[""], [other, line], [line[:cut]], [line[cut:]], [" ".join(words)]]
        )
    return "\n".join(lines)
