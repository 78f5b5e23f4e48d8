"""Reports as Markdown, with the mathematics between dollar signs."""

import re
from collections.abc import Iterable, Sequence

from probcalc.model.pictures import TwoWayTable
from probcalc.model.results import Record
from probcalc.render.blocks import (
    Bars,
    Block,
    Drawing,
    Equation,
    Headline,
    Line,
    Math,
    Prose,
    StepTitle,
    Table,
    Title,
    Verbatim,
)
from probcalc.render.document import Document, Options
from probcalc.render.drawings import draw
from probcalc.render.latex import LaTeX

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


class _MarkdownMath(LaTeX):
    """A browser has fonts for every script, but knows few of LaTeX's commands for text."""

    def name(self, name: str) -> str:
        if len(name) == 1 and name.isalpha():
            return name
        # Characters that mean something to Markdown, HTML or TeX become their harmless full-width twins.
        safe = re.sub(r"[\\{}$%#&^~<>`*\[\]|]", lambda match: chr(ord(match[0]) + 0xFEE0), name)
        return r"\_".join(rf"\text{{{piece}}}" for piece in safe.split("_"))

    def label(self, value: object) -> str:
        return self.name(super(LaTeX, self).label(value))  # type: ignore[arg-type]

    def keyword(self, word: str) -> str:
        return super().keyword(word).removesuffix(r"\allowbreak")

    def sign(self, sign: str) -> str:
        return {"<": r"\lt", ">": r"\gt"}.get(sign) or super().sign(sign)


def escaped(text: str) -> str:
    return re.sub(
        r"[\\`*_\[\]|$#!~]|[<>&]|^[-+=]|(?<=^\d)[.)]", lambda match: _ENTITIES.get(match[0]) or f"\\{match[0]}", text
    )


def to_markdown(records: Iterable[Record], options: Options) -> str:
    document = Document(options, _MarkdownMath, givens=True)
    return "\n\n".join(_block(block) for record in records for block in document.blocks(record)) + "\n"


def _line(line: Line) -> str:
    return "".join(f"${piece.strip()}$" if isinstance(piece, Math) else escaped(piece) for piece in line)


def _table(rows: Sequence[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "|" + "---|" * len(rows[0]), *body])


def _fenced(lines: Sequence[str]) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", "".join(lines))), default=0))
    return "\n".join([f"{fence}text", *lines, fence])


def _block(block: Block) -> str:
    match block:
        case Title(text):
            return f"## {escaped(text)}"
        case Headline(line):
            return f"### {_line(line)}"
        case Prose(line):
            return _line(line)
        case StepTitle(number, text):
            return f"**{number}. {escaped(text)}**"
        case Equation(left, links, aside):
            chain = " ".join([left, *(f"{sign} {text}" for sign, text in links)])
            return f"{escaped(aside)}:\n\n" * bool(aside) + f"$${chain}$$"
        case Table(rows):
            return _table([list(map(_line, row)) for row in rows])
        case Bars(bars):
            drawn = (
                (escaped(label), _line(amount), "█" * round(20 * extent[0]) if extent else "")
                for label, amount, extent in bars
            )
            return _table([("Value", "Probability", ""), *drawn])
        case Verbatim(lines):
            return _fenced(lines)
        case Drawing(TwoWayTable(table)):
            return _table([list(map(escaped, row)) for row in table])
        case Drawing(picture):
            return _fenced(draw(picture))
