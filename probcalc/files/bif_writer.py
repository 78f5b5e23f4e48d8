"""Writes a network as BIF that pgmpy and pyAgrum also read."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from probcalc.files.bif import EXACT, NAMES, plain_states
from probcalc.model.facts import Table
from probcalc.model.numbers import terminating
from probcalc.model.variables import Value, Variable


def write_bif(variables: Mapping[str, Variable], tables: Mapping[str, Table]) -> str:
    lines = ["network probcalc {", "}"]
    states: dict[str, dict[Value, str]] = {}
    for name, variable in variables.items():
        words = [variable.word(value).replace('"', "'") for value in variable.values]
        plain = plain_states(words)
        states[name] = dict(zip(variable.values, plain, strict=True))
        lines += [f"variable {name} {{", f"  type discrete [ {len(plain)} ] {{ {', '.join(plain)} }};"]
        if plain != words:
            lines.append(f"  // {NAMES} " + " ".join(f'"{word}"' for word in words))
        lines.append("}")
    for name, table in tables.items():
        parents = [states[parent] for parent in table.parents]
        lines.append(f"probability ( {name}{' | ' * bool(parents)}{', '.join(table.parents)} ) {{")
        keys = list(product(*parents))
        chances = [[Fraction(weight, sum(table.rows[key])) for weight in table.rows[key]] for key in keys]
        for key, row in zip(keys, chances, strict=True):
            labels = ", ".join(parent[value] for parent, value in zip(parents, key, strict=True))
            head = f"({labels})" if parents else "table"
            lines.append(f"  {head} {', '.join(map(_decimal, row))};")
        if not all(terminating(chance) for row in chances for chance in row):
            lines.append(f"  // {EXACT} {' '.join(str(weight) for key in keys for weight in table.rows[key])}")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _decimal(chance: Fraction) -> str:
    text = terminating(chance) or repr(float(chance))
    return text if "." in text or "e" in text else f"{text}.0"
