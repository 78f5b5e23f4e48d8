"""Probability by brute force: a distribution is a list of (world, weight), and an event is a test on a world."""

from fractions import Fraction
from itertools import product
from typing import NamedTuple


class Event(NamedTuple):
    text: str
    holds: object


ALWAYS = Event("", lambda world: True)


def mass(distribution, *events):
    return sum((weight for world, weight in distribution if all(each.holds(world) for each in events)), Fraction(0))


def probability(distribution, event, given=ALWAYS):
    bottom = mass(distribution, given)
    return mass(distribution, event, given) / bottom if bottom else None


def written(event, given=ALWAYS):
    return f"P({event.text}{' | ' * bool(given.text)}{given.text})"


def worlds(domains):
    return [dict(zip(domains, values, strict=True)) for values in product(*domains.values())]


def random_weights(rng, count, zeros=0.2):
    weights = [0 if rng.random() < zeros else rng.randint(1, 6) for _ in range(count)]
    weights[rng.randrange(count)] += not any(weights)
    return [Fraction(weight, sum(weights)) for weight in weights]


def random_joint(rng, domains, zeros=0.2):
    every = worlds(domains)
    return list(zip(every, random_weights(rng, len(every), zeros), strict=True))


def is_value(name, value):
    text = name if value is True else f"not {name}" if value is False else f"{name} = {value}"
    return Event(text, lambda world: world[name] == value)


def all_of(events):
    return Event(" and ".join(each.text for each in events), lambda world: all(each.holds(world) for each in events))


def random_event(rng, domains, depth=2):
    if depth == 0 or rng.random() < 0.4:
        name = rng.choice(list(domains))
        return is_value(name, rng.choice(domains[name]))
    parts = [random_event(rng, domains, depth - 1) for _ in range(rng.choice([2, 2, 3]))]
    texts = [f"({part.text})" for part in parts]
    kind = rng.choice(["and", "and", "or", "or", "not", "count"])
    if kind == "not":
        return Event(f"not {texts[0]}", lambda world: not parts[0].holds(world))
    if kind == "count":
        word, test = rng.choice([("exactly", int.__eq__), ("at least", int.__ge__), ("at most", int.__le__)])
        k = rng.randint(0, len(parts))
        return Event(f"{word} {k} of ({', '.join(texts)})", lambda world: test(sum(p.holds(world) for p in parts), k))
    join = all if kind == "and" else any
    return Event(f" {kind} ".join(texts), lambda world: join(part.holds(world) for part in parts))


def random_question(rng, domains, depth=2):
    return random_event(rng, domains, depth), random_event(rng, domains, 1) if rng.random() < 0.5 else ALWAYS


def declarations(domains):
    """Describing an event makes its name known, even if no fact mentions it."""
    return [
        f'{name} = "an event"' if values[0] is True else f"{name} in {{{', '.join(map(str, values))}}}"
        for name, values in domains.items()
    ]


def random_network(rng, size, zeros=0.15):
    """Its domains, parents, tables and joint distribution."""
    domains = {f"N{i}": (True, False) if rng.random() < 0.7 else ("lo", "mid", "hi") for i in range(size)}
    names = list(domains)
    parents = {name: rng.sample(names[:i], min(i, rng.randint(0, 2))) for i, name in enumerate(names)}
    tables = {
        name: {
            row: dict(zip(domains[name], random_weights(rng, len(domains[name]), zeros), strict=True))
            for row in product(*(domains[parent] for parent in parents[name]))
        }
        for name in names
    }
    joint = []
    for world in worlds(domains):
        weight = Fraction(1)
        for name in names:
            weight *= tables[name][tuple(world[parent] for parent in parents[name])][world[name]]
        joint.append((world, weight))
    return domains, parents, tables, joint


def network_line(parents):
    return "network " + ", ".join([*parents, *(f"{parent} -> {name}" for name in parents for parent in parents[name])])


def table_facts(parents, tables):
    return [
        f"{written(is_value(name, value), all_of(list(map(is_value, parents[name], row))))} = {chance}"
        for name in tables
        for row, entries in tables[name].items()
        for value, chance in list(entries.items())[:-1]
    ]


def stated_wholly(domains, distribution):
    """Facts that fix a joint distribution, world by world."""
    facts = [
        f"{written(all_of([is_value(*pair) for pair in world.items()]))} = {weight}" for world, weight in distribution
    ]
    return [*declarations(domains), *facts]
