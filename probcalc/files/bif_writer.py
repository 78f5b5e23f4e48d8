"""Writes a network as BIF that pgmpy and pyAgrum also read."""

import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from probcalc.files.bif import EXACT
from probcalc.model.facts import Table
from probcalc.model.numbers import terminating
from probcalc.model.variables import Value, Variable


def write_bif(variables: Mapping[str, Variable], tables: Mapping[str, Table]) -> str:
    lines = ["network probcalc {", "}"]
    for name, variable in variables.items():
        states = ", ".join(_state(variable, value) for value in variable.values)
        lines += [f"variable {name} {{", f"  type discrete [ {len(variable.values)} ] {{ {states} }};", "}"]
    for name, table in tables.items():
        parents = [variables[parent] for parent in table.parents]
        lines.append(f"probability ( {name}{' | ' * bool(parents)}{', '.join(table.parents)} ) {{")
        keys = list(product(*(parent.values for parent in parents)))
        chances = [[Fraction(weight, sum(table.rows[key])) for weight in table.rows[key]] for key in keys]
        for key, row in zip(keys, chances, strict=True):
            head = f"({', '.join(map(_state, parents, key))})" if parents else "table"
            lines.append(f"  {head} {', '.join(map(_decimal, row))};")
        if not all(terminating(chance) for row in chances for chance in row):
            lines.append(f"  property {EXACT} {' '.join(str(weight) for key in keys for weight in table.rows[key])};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _state(variable: Variable, value: Value) -> str:
    word = variable.word(value)
    return (
        word
        if re.fullmatch(r'[^\s,;|(){}"]+', word) and not re.search(r"/[/*]", word)
        else '"' + word.replace('"', "'") + '"'
    )


def _decimal(chance: Fraction) -> str:
    text = terminating(chance) or repr(float(chance))
    return text if "." in text or "e" in text else f"{text}.0"
