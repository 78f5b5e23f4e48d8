"""Finds each part's answer in a submission. Nothing in a submission is ever run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from probcalc.derive.diagrams import Diagram
from probcalc.errors import InputError
from probcalc.grade.key import Part
from probcalc.meaning import claims, terms
from probcalc.meaning.scope import Scope, is_number
from probcalc.model.expressions import Measure, Prob, Shorthand, Term
from probcalc.model.problem import Problem
from probcalc.model.questions import HowMuch, HowSpread
from probcalc.model.results import Distribution
from probcalc.syntax.mends import nearest
from probcalc.syntax.script import Statement, split_line
from probcalc.syntax.source import Source
from probcalc.syntax.tokens import tokenize, with_depth
from probcalc.syntax.tree import Node

_HEADING = re.compile(
    r"[#*\s]*(?:(?:problem|question|exercise)\b|q(?=\.? ?\d+\W*$)\.?)[\s:#]*(.*?)[\s:.*]*$", re.IGNORECASE
)
_LABEL = re.compile(r"\s*(?:part\s+)?(?:\((\w+)\)[.:]?|(\w+)(?:\)[.:]?|[.:](?!\d)))\s*(.*)", re.IGNORECASE)
_NUMBERED_LABEL = re.compile(r"\s*q?(\d+)\.?\s*(\([a-z]+\).*|[a-z]+[).:].*)", re.IGNORECASE)
_ANSWER = re.compile(
    r"(?:(?:so|thus|hence|therefore|check)\b,?\s*|∴\s*)?((?:the\s+|my\s+)?(?:final\s+)?(?:answer|ans|total|result)\b\s*(?:is\b|[:=])?)?\s*",
    re.IGNORECASE,
)
_WORDS = re.compile(
    r"(yes|no|true|false|depends|undefined|not enough \w+|cannot be determined)[.!]?|[-+.\d{\[(≈].*", re.IGNORECASE
)
_LONGEST_LINE = 5_000
_NUMERAL = r"[\d.]{1,30}(?:/\d{1,30}|%)?"
_HABITS = [
    (re.compile(pattern, re.IGNORECASE), plain_form)
    for pattern, plain_form in {
        r"(?<=[\d)%]) ?x ?(?=[\d(.])": " * ",
        r"\(?(?:to )?\b\d ?(?:s\.? ?f|d\.? ?p|sig\w*\.? fig\w*|decimal places)\b\.?\)?": "",
        r"(?<=\d)(?:\.\.\.|…)": "",
        r"\\boxed": "",
        r"(?<=\d) out of (?=\d)": "/",
        r"\b(\d{1,9})C(\d{1,9})": r"choose(\1, \2)",
        # The same value in a second form is one more link, so two different guesses cannot both be tried.
        rf"(?<=[\d%]) \(({_NUMERAL})\)\W*$": r" = \1",
        r"(?<=[\d%]),? (?:so|which is|i\.e\.|that is)\b.*": "",
    }.items()
]
_MARKUP = re.compile(r"^(?:[-*•>]\s+)+(?=\(?\w+[).]|\*\*|P\()|(?<![\w)])\*\*|\*\*(?![\w(])")
_NEXT_LABEL = re.compile(r"(?<=[\w%.,;])\s+(?=\([a-z]\)\s)")


def parsed(text: str, problem: Problem) -> tuple[Scope, Node]:
    """A claim about the problem. A submission only claims, so nothing else is read."""
    source = Source(text)
    tokens = tokenize(source.text)
    if not tokens or len(text) > _LONGEST_LINE:
        raise InputError("this line is empty or far too long")
    statement = Statement(source, tokens)
    tree = statement.parse(lambda name: is_number(problem, name))
    if tree.kind != "sentence" or len(tree.children) > 1 or tree.nodes[0].kind != "plain":
        raise InputError("this is not a value or a chain of equal values")
    return Scope(problem, statement, lambda *_: False), tree.nodes[0]


def _squashed(text: str) -> str:
    """Without what varies from one typist to the next."""
    return "".join(
        token.text for token in tokenize(text[:300]) if token.sign not in ("(", ")", "[", "]", "?", ",")
    ).replace("=?", "=")


class Reader:
    def __init__(self, parts: list[Part]) -> None:
        self._problems: dict[str, dict[str, Part]] = {}
        for part in parts:
            self._problems.setdefault((part.problem.name or "").casefold(), {})[part.label.casefold()] = part
        self._typed = {part: _squashed(part.typed).removesuffix("=") for part in parts}
        self._names_of = lru_cache(maxsize=10_000)(self._names)

    def answers(self, text: str) -> dict[Part, str]:
        """The last answer to each part, without its label."""
        only = next(iter(self._problems.values())) if len(self._problems) == 1 else None
        problem, current = only or self._unambiguous(), None
        found: dict[Part, str] = {}
        firm: set[Part] = set()
        for line in _joined_lines(text):
            if (heading := _HEADING.match(line[:200])) and (named := self._problem_named(heading[1])) is not None:
                problem = only or named
                current = next(iter(problem.values())) if len(problem) == 1 else None
                continue
            if (numbered := _NUMBERED_LABEL.match(line)) and (only or numbered[1] in self._problems):
                problem, line = only or self._problems[numbered[1]], numbered[2]
            label = _LABEL.match(line)
            part = problem.get((label[1] or label[2]).casefold()) if label else None
            if label and not part and not only and len(alone := self._problems.get(label[1] or label[2], {})) == 1:
                problem, part = alone, next(iter(alone.values()))
            if label and (part or len(label[1] or label[2]) == 1):
                current, line = part, label[3]
            for piece in _pieces(line):
                lead = _ANSWER.match(piece)
                assert lead
                piece = piece[lead.end() :].strip()
                owner, rest = self._owner(piece, problem, current)
                if owner and (part is None or owner is part):
                    if rest:
                        joins_rows = (
                            isinstance(owner.question, HowSpread)
                            and owner in firm
                            and rest.startswith("P")
                            and found[owner].startswith("P")
                        )
                        found[owner] = f"{found[owner]}\n{rest}" if joins_rows else rest
                        firm.add(owner)
                elif current and piece and (part or lead[1] or (current not in firm and _WORDS.fullmatch(piece))):
                    # Prose or other working beside a label is an answer only until a real one turns up.
                    is_answer = bool(_WORDS.match(piece)) or bool(lead[1]) or not isinstance(current.question, HowMuch)
                    if is_answer or current not in firm or (part and self._is_attempt(piece, current)):
                        found[current] = piece
                        firm |= {current} if is_answer and (_WORDS.match(piece) or lead[1]) else set()
        return found

    def _is_attempt(self, text: str, part: Part) -> bool:
        """Whether a second line with this label is a new answer, rather than a remark or a restated given."""
        left = text.partition("=")[0]
        return bool(re.search(r"(?:=|\bis|:) ?[\d.(]", text)) and not isinstance(
            self._names_of(left, part), Measure | Shorthand
        )

    def _unambiguous(self) -> dict[str, Part]:
        """Before any `problem` line: the labels that only one problem uses."""
        labels = [label for parts in self._problems.values() for label in parts]
        return {
            label if labels.count(label) == 1 else f"{name} {label}": part
            for name, parts in self._problems.items()
            for label, part in parts.items()
        }

    def _problem_named(self, words: str) -> dict[str, Part] | None:
        """No parts for a problem that the key lacks; None if the line is only prose."""
        name = words.casefold().strip('"“”')
        first = re.split(r"[\s:.,]", name)[0]
        for guess in (
            name,
            name.replace(" ", "_"),
            first,
            nearest(name, self._problems, 0.85) if not any(map(str.isdigit, name)) else None,
        ):
            if guess in self._problems and guess:
                return self._problems[guess]
        return {} if len(name.split()) == 1 and "=" not in name else None

    def _owner(self, text: str, problem: dict[str, Part], current: Part | None) -> tuple[Part | None, str]:
        """The part whose question is the left side of this line, and its answer."""
        candidates = [*([current] if current else []), *problem.values()]
        tokens = tokenize(text[:_LONGEST_LINE])
        equals = next(
            (token for _, token, depth in with_depth(tokens) if depth == 0 and token.sign in ("=", "≈", "=?")), None
        )
        for part in candidates if equals and equals.start else ():
            assert equals
            left, rest = text[: equals.start].strip(), text[equals.end :].strip().lstrip("=≈").strip()
            meaning = self._names_of(left, part)
            if meaning is part.question:
                return part, rest
            if isinstance(meaning, Term) and row_of(part, meaning):
                return part, text
        squashed = _squashed(text)
        for part in candidates:
            typed = self._typed[part]
            if typed and squashed.startswith(typed):
                if not isinstance(part.question, HowMuch):
                    end = next(
                        token.end
                        for count, token in enumerate(tokens[:150], 1)
                        if _squashed(text[: token.end]).startswith(typed) or count == min(len(tokens), 150)
                    )
                    rest = text[end:].lstrip(" )]?:=")
                    if rest or "?" in text or not isinstance(part.question, HowSpread):
                        return part, rest or ("" if "?" in text else "yes")
                elif not equals and squashed[len(typed) :].startswith("="):
                    return part, text
                elif squashed[len(typed) :].lower().startswith(("is", ":", "cannot")):
                    return part, text[text.rfind(")", 0, len(part.typed) + 6) + 1 :].strip(" :")
        return None, text

    def _names(self, left: str, part: Part) -> object:
        """What the left side of a line stands for: the part's own question, or else some term, or nothing."""
        with suppress(InputError, RecursionError):
            scope, node = parsed(left, part.problem)
            question = claims.question(scope, node)
            if question == part.question:
                return part.question
            if isinstance(question, HowMuch) and not scope.new:
                is_asked = isinstance(part.question, HowMuch) and is_same(
                    question.term, part.question.term, scope.problem
                )
                return part.question if is_asked else question.term
        return None


def is_same(one: Term, other: Term, problem: Problem) -> bool:
    """`P(A and B)` is `P(B, A)`."""
    if not (isinstance(one, Prob) and isinstance(other, Prob)) or set(one.variables) != set(other.variables):
        return one == other
    diagram = Diagram(problem.variables)
    return (diagram.of(one.event), diagram.of(one.given)) == (diagram.of(other.event), diagram.of(other.given))


def row_of(part: Part, term: Term) -> str | None:
    outcome = part.record.outcome
    rows = outcome.rows if isinstance(outcome, Distribution) else {}
    return next((label for label, row in rows.items() if is_same(row.question, term, part.problem)), None)


def _joined_lines(text: str) -> Iterator[str]:
    """A line that starts with `=` continues the one before."""
    pending = ""
    for line in Source(text).lines:
        line = _MARKUP.sub("", line.strip())
        if not _HEADING.match(line[:200]):
            line = line.partition("#")[0].strip()
        if line.lstrip("$&").startswith(("=", "≈")) and pending:
            pending = f"{pending.removesuffix('?').rstrip(' =')} {line}"
        elif pending.endswith("=") and line[:1].isdigit() and not _LABEL.match(line):
            pending += f" {line}"
        elif line:
            *whole, last = _NEXT_LABEL.split(line) if line.startswith("(") else [line]
            yield from (pending, *whole)
            pending = last
    yield pending


def _pieces(line: str) -> list[str]:
    if len(line) > _LONGEST_LINE or not re.search(r"[;,].*=", line[:_LONGEST_LINE]):
        return [line]
    return [line[piece[0].start : piece[-1].end] for piece in split_line(tokenize(line))]


def sides_of(text: str, part: Part) -> list[Term]:
    """An answer as a chain of terms, without the words around it."""
    for pattern, plain_form in _HABITS:
        text = pattern.sub(plain_form, text[: _LONGEST_LINE + 1])
    scope, node = parsed(_without_prose(text, part.problem), part.problem)
    if not claims.chain_of(node) and not claims.is_bare_question(node):
        raise InputError("this is not a value or a chain of equal values")
    sides = [terms.term(scope, side) for side in claims.chain_of(node) or node.nodes[0].nodes]
    for name in scope.new:
        raise InputError(f"the problem has nothing called {name}")
    return sides


def _without_prose(text: str, problem: Problem) -> str:
    tokens = tokenize(text[:_LONGEST_LINE])
    if len(text) > _LONGEST_LINE:
        return text

    def is_prose(index: int) -> bool:
        token, after = tokens[index], tokens[index + 1 : index + 2]
        is_call = bool(after) and after[0].sign in ("(", "[", "^") and after[0].start == token.end
        known = token.text in problem.variables or token.text in problem.definitions or token.text == "pi"
        return token.kind == "NAME" and not known and not is_call and token.word not in ("percent", "per")

    start = 0
    while start < len(tokens) and (is_prose(start) or tokens[start].sign in (":", "=", "≈", ",", "~", "'")):
        start += 1
    end = len(tokens)
    for index, token, depth in with_depth(tokens):
        opens_remark = (
            token.sign in ("(", ",", "-")
            and index + 1 < len(tokens)
            and is_prose(index + 1)
            and len(tokens[index + 1].text) > 1
        )
        if (
            index > start
            and depth == 0
            and tokens[index - 1].ends_operand
            and (opens_remark or (is_prose(index) and len(token.text) > 1 and token.start > tokens[index - 1].end))
        ):
            # A remark with a number in it could be a second answer, or part of this one.
            if not any(later.kind == "NUMBER" for later in tokens[index:]) or tokens[index + opens_remark].word in (
                "because",
                "since",
                "by",
                "using",
                "from",
                "rounded",
                "to",
            ):
                end = index
            break
    while end > start and tokens[end - 1].sign in (".", ",", ";"):
        end -= 1
    return text[tokens[start].start : tokens[end - 1].end] if start < end else text
