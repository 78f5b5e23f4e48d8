"""The LALR table that lark builds from grammar/probcalc.lark.

Importing lark takes longer than solving a textbook problem, so the table is kept in the user's cache folder, as
plain data, and lark is imported only to build it.
"""

import marshal
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import platformdirs
import probcalc_grammar

from probcalc import __version__

END = "$END"


class Automaton(NamedTuple):
    """An action of 0 or more shifts to that state; a negative one reduces by the rule `~action`.

    A rule is its left side, its length, the kind of node that it makes, and whether a lone child replaces that node.
    """

    actions: list[dict[str, int]]
    rules: list[tuple[str, int, str, bool]]
    start: int
    accept: int
    terminals: dict[str, str]
    """The terminal for each literal in the grammar."""


@cache
def automaton() -> Automaton:
    with open(os.path.join(probcalc_grammar.__path__[0], "probcalc.lark"), encoding="utf-8") as source:
        grammar = source.read()
    folder = platformdirs.user_cache_dir("probcalc", appauthor=False)
    path = os.path.join(folder, f"table-{__version__}-{sys.implementation.cache_tag}")
    with suppress(OSError, EOFError, ValueError, TypeError), open(path, "rb") as file:
        built_from, table = marshal.loads(file.read())
        if built_from == grammar:
            return Automaton(*table)
    built = _build(grammar)
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with open(f"{path}.{os.getpid()}", "wb") as fresh:
            marshal.dump((grammar, tuple(built)), fresh)
        os.replace(fresh.name, path)
    return built


def _build(grammar: str) -> Automaton:
    import lark
    from lark.parsers.lalr_analysis import Shift

    parser = lark.Lark(grammar, parser="lalr", lexer="basic", keep_all_tokens=True, maybe_placeholders=False)
    table: Any = parser.parse_interactive().parser_state.parse_conf
    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    actions = [
        {
            str(name): target if action is Shift else ~numbers[target]
            for name, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    rules = [
        (
            str(rule.origin.name),
            len(rule.expansion),
            str(rule.alias or rule.origin.name),
            rule.options.expand1 and not rule.alias,
        )
        for rule in parser.rules
    ]
    terminals = {terminal.pattern.value: str(terminal.name) for terminal in parser.terminals}
    return Automaton(actions, rules, table.start_state, table.end_state, terminals)
