"""The tokens of one statement to a tree, by the grammar in grammar/probcalc.lark."""

import logging
import os
import sys
from functools import cache
from typing import Any

import lark
import platformdirs
import probcalc_grammar

from probcalc import __version__, limits
from probcalc.errors import LimitError
from probcalc.syntax import mends, spellings
from probcalc.syntax.tokens import with_depth
from probcalc.syntax.tree import Node, Token

# After one of these, a word that could be a keyword is being used as a name: `Load ~ poisson(3)`.
_AFTER_A_NAME = frozenset(
    {"=", "=?", "!=", "<", "<=", ">", ">=", ",", "|", ")", "]", "}", ":", "*", "/", "+", "^", "'", ".", "⊥"}
    | {"and", "or", "implies", "in", "are"}
)


@cache
def _grammar() -> tuple[lark.Lark, dict[str, str]]:
    """The parser, and the terminal for each literal in the grammar."""
    # The cache is a pickle, so it lives in the user's own folder. Without one, lark only complains and starts slower.
    lark.logger.setLevel(logging.CRITICAL)
    folder = platformdirs.user_cache_dir("probcalc", appauthor=False)
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
    except OSError:
        pass
    with open(os.path.join(probcalc_grammar.__path__[0], "probcalc.lark"), encoding="utf-8") as file:
        parser = lark.Lark(
            file.read(),
            parser="lalr",
            lexer="basic",
            keep_all_tokens=True,
            maybe_placeholders=False,
            tree_class=Node,
            cache=os.path.join(folder, f"grammar-{__version__}-{sys.implementation.cache_tag}"),
        )
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


@cache
def keywords() -> list[str]:
    return [literal for literal in _grammar()[1] if literal[0].isalpha()]


def parse(tokens: list[Token]) -> Node:
    _check_nesting(tokens)
    grammar, terminals = _grammar()
    parser: Any = grammar.parse_interactive()
    end = Token("$END", "", tokens[-1].end, tokens[-1].end + 1)
    stream = [*tokens, end]
    index = 0
    try:
        for index, token in enumerate(tokens):
            if token.kind == "NAME":
                _classify_word(stream, index, parser.choices(), terminals)
            elif token.kind == "SIGN":
                if token.text in ("~", "!") and not (index and tokens[index - 1].ends_operand):
                    token.text = "not"
                token.type = terminals.get(token.text, "BAD")
            elif token.kind == "STRING" and "STRING" not in parser.choices():
                token.type = "QUOTED_NAME"
            parser.feed_token(token)
        index = len(tokens)
        tree: Node = parser.feed_token(end)
    except lark.UnexpectedToken as error:
        literals = {literal for literal, name in terminals.items() if name in error.expected}
        raise mends.syntax_error(stream, index, literals, "NAME" in error.expected) from None
    return tree


def _classify_word(stream: list[Token], index: int, choices: dict[str, Any], terminals: dict[str, str]) -> None:
    token, after = stream[index], stream[index + 1]
    word = spellings.SYNONYMS.get(token.word, token.word)
    terminal = terminals.get(word)
    if terminal in choices:
        if after.sign == "~":
            named = stream[index + 2].kind == "NAME" and stream[index + 3].sign == "("
        else:
            named = (after.sign or after.word) in _AFTER_A_NAME or (after.type == "$END" and index > 0)
        if "NAME" not in choices or (index and stream[index - 1].ends_operand) or not named or _sets_population(stream):
            token.become(word)
            token.type = str(terminal)
            return
    token.type = "CALL" if after.sign in ("(", "[") and "CALL" in choices else "NAME"


def _sets_population(stream: list[Token]) -> bool:
    return stream[0].word == "population" and stream[1].sign == "=" and stream[2].kind == "NUMBER"


def _check_nesting(tokens: list[Token]) -> None:
    if len(tokens) <= limits.NESTING:
        return
    chained = 0
    for _, token, depth in with_depth(tokens):
        # These nest without brackets: not not A, 2^2^2, a if A else b if B else c.
        if token.sign in ("not", "~", "!", "^", "'", "%", "-", ".", "/") or token.word in ("else", "mod", "variance"):
            chained += 1
        elif token.sign in ("and", "or", "+", ",", "=", "*"):
            chained = 0
        if depth + chained > limits.NESTING:
            raise LimitError(
                f"this is nested more than {limits.NESTING:,} deep, which is the limit", (token.start, token.end)
            )
