"""Spellings that depend on the tokens around them: `A U B`, `P(A/B)`, `at least`, labels and points."""

import itertools
from collections.abc import Callable

from probcalc.syntax import spellings
from probcalc.syntax.tokens import CLOSERS, OPENERS, with_depth
from probcalc.syntax.tree import Token

IsNumber = Callable[[str], bool]
"""Whether a name already stands for a number: a symbol, or a variable that is not an event."""

RELATIONS = ("=", "≈", "!=", "<", "<=", ">", ">=")
_SET_LETTERS = {"U": "or", "u": "or", "n": "and"}
_EVENT_STATEMENTS = ("let", "exclusive", "partition", "independent", "pairwise", "disjoint")
_EVENT_CALLS = spellings.PROBABILITY | {"N", "odds"}


def resolve(tokens: list[Token], is_number: IsNumber) -> list[Token]:
    """The tokens of one statement, ready for the parser."""
    tokens = _join_phrases(_mark_label_and_points(tokens))
    first = int(tokens[0].kind == "LABEL")
    if len(tokens) > first + 3 and tokens[first].word == "are" and tokens[first + 1].kind == "NAME":
        if any(token.sign == "?" for token in tokens):  # Are A and B independent?
            del tokens[first]
    events_outside = tokens[0].word in _EVENT_STATEMENTS
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind == "SIGN":
            if token.text in OPENERS:
                opened.append(index)
            elif token.text in CLOSERS and opened:
                start = opened.pop()
                if _holds_events(tokens, start, is_number):
                    _slash_as_given(tokens[start + 1 : index], is_number)
        elif token.kind == "NAME" and token.text in _SET_LETTERS and _is_infix(tokens, index):
            inside = any(_holds_events(tokens, start, is_number) for start in opened)
            before = tokens[index - 1]
            arithmetic = is_number(token.text) and (before.kind == "NUMBER" or is_number(before.text))
            if (inside or events_outside) and not arithmetic:
                token.become(_SET_LETTERS[token.text])
    return tokens


def _holds_events(tokens: list[Token], bracket: int, is_number: IsNumber) -> bool:
    name = tokens[bracket - 1]
    return (
        bracket > 0 and name.kind == "NAME" and name.text in _EVENT_CALLS and not (name.text == "p" and is_number("p"))
    )


def _is_infix(tokens: list[Token], index: int) -> bool:
    if not 0 < index < len(tokens) - 1 or (index == 1 and tokens[0].word in _EVENT_STATEMENTS):
        return False
    before, after = tokens[index - 1], tokens[index + 1]
    starts_operand = after.kind == "NAME" or after.sign in ("(", "not", "~", "!")
    keyword_beside = {before.word, after.word} & {"in", "mod", "if", "else", "contains", "independent", "are"}
    return before.ends_operand and starts_operand and not keyword_beside


def _slash_as_given(inside: list[Token], is_number: IsNumber) -> None:
    """`P(A/B)`: the only top-level slash means "given" if it stands between events."""
    top = [(index, token.sign) for index, token, depth in with_depth(inside) if depth == 0]
    slashes = [index for index, sign in top if sign == "/"]
    if len(slashes) != 1 or any(sign == "|" for _, sign in top):
        return
    slash = slashes[0]
    breaks = [index for index, sign in top if sign in ("and", "or", ",")]
    left = inside[max((index + 1 for index in breaks if index < slash), default=0) : slash]
    right = inside[slash + 1 : min((index for index in breaks if index > slash), default=len(inside))]
    if _is_event(left, is_number) and _is_event(right, is_number):
        inside[slash].become("|")


def _is_event(side: list[Token], is_number: IsNumber) -> bool:
    names = [token.text for token in side if token.kind == "NAME"]
    if any(token.sign in RELATIONS or token.word in ("in", "contains") for token in side):
        return bool(names) and side[0].kind != "NUMBER"
    return bool(names) and not any(map(is_number, names)) and not any(token.sign in ("+", "-", "*") for token in side)


def _join_phrases(tokens: list[Token]) -> list[Token]:
    joined: list[Token] = []
    for token in tokens:
        if joined and (phrase := spellings.PHRASES.get((joined[-1].word, token.word))):
            joined[-1] = Token("NAME", phrase, joined[-1].start, token.end)
        elif joined and joined[-1].sign == "," and token.sign in ("and", "|"):
            joined[-1] = token
        elif joined and joined[-1].kind == "NUMBER" and token.word == "percent":
            joined.append(Token("SIGN", "%", token.start, token.end))
        elif len(joined) > 2 and token.word == "events" and joined[-1].word in ("independent", "exclusive", "disjoint"):
            continue
        else:
            joined.append(token)
    return joined


def _mark_label_and_points(tokens: list[Token]) -> list[Token]:
    if len(tokens) > 4 and tokens[-4].sign == "[" and tokens[-3].kind == "NUMBER" and tokens[-1].sign == "]":
        if tokens[-2].word.removesuffix("s") in ("point", "pt", "mark"):
            tokens = [*tokens[:-4], Token("POINTS", tokens[-3].text, tokens[-4].start, tokens[-1].end)]
    close = next((index for index, token in enumerate(tokens[:5]) if token.sign == ")"), 0)
    if close > 1 and tokens[0].sign == "(" and close + 1 < len(tokens):
        label, after = tokens[1:close], tokens[close + 1]
        one_word = all(token.kind in ("NAME", "NUMBER") for token in label) and _touch(label)
        apart = after.start > tokens[close].end
        if one_word and (after.kind in ("NAME", "NUMBER") or (apart and after.sign in ("(", "not", "\\frac"))):
            asks = tokens[-1].kind == "POINTS" or any(token.sign in ("?", "=?") for token in tokens)
            if label[-1].kind == "NAME" or (asks and label[0].text.isdigit()):
                text = "".join(token.text for token in label)
                return [Token("LABEL", text, tokens[0].start, tokens[close].end), *tokens[close + 1 :]]
    return tokens


def _touch(tokens: list[Token]) -> bool:
    return all(left.end == right.start for left, right in itertools.pairwise(tokens))
