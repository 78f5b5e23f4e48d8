"""A gradebook as a summary, JSON, CSV, HTML feedback, or Gradescope's results.json."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from probcalc.errors import InputError
from probcalc.grade.key import Part
from probcalc.grade.marks import Gradebook, Mark, Marked
from probcalc.model.results import PASSING
from probcalc.model.variables import value_word
from probcalc.render.blocks import Block, Headline, Prose, Table, Title, Verbatim
from probcalc.render.document import Document, Options
from probcalc.render.text import TextReport


def _number(points: Fraction) -> int | float:
    return points.numerator if points.denominator == 1 else float(points)


def _message(mark: Mark, solutions: bool) -> str:
    return mark.message if solutions else mark.hint


def _table(rows: Iterable[tuple[str, ...]]) -> Table:
    return Table(tuple(tuple((cell,) for cell in row) for row in rows), inset=False)


def _summary(book: Gradebook) -> Iterator[Block]:
    size = len(book.students)
    rows = [("Part", "Points", "Passed", "Missing", "Unreadable", "Commonest mistakes")]
    for part in book.parts:
        verdicts = Counter(student.marks[part].verdict for student in book.students)
        mistakes = Counter(filter(None, (student.marks[part].mistake for student in book.students)))
        passed = sum(verdicts[verdict] for verdict in PASSING)
        commonest = ", ".join(f"{name} ({count})" for name, count in mistakes.most_common(3))
        rows.append(
            (
                part.title,
                value_word(part.points),
                f"{passed}/{size} ({passed / size:.0%})",
                str(verdicts["missing"]),
                str(verdicts["unreadable"]),
                commonest,
            )
        )
    yield _table(rows)


def to_text(book: Gradebook, options: Options, solutions: bool) -> str:
    scores = [("Student", "Score", *(part.title for part in book.parts))]
    for student in book.students:
        cells = (_cell(part, student.marks[part]) for part in book.parts)
        scores.append((student.name, f"{value_word(student.score)}/{value_word(book.points)}", *cells))
    sections: list[list[Block]] = [[_table(scores)], list(_summary(book))]
    if len(book.students) == 1 and not options.brief:
        marks = book.students[0].marks.items()
        sections.append(
            [Prose((f"{part.title} {mark.verdict}: {_message(mark, solutions)}",), 0) for part, mark in marks]
        )
    flagged: list[Block] = []
    for student in book.students:
        faults = {mark.message: part for part, mark in student.marks.items() if mark.verdict == "unreadable"}
        flagged += [
            Prose((f"{student.name}{f' {part.title}' * bool(student.answers)}: {fault}",))
            for fault, part in faults.items()
        ]
    blank = [student for student in book.students if {mark.verdict for mark in student.marks.values()} == {"missing"}]
    flagged += [
        Prose((f"{student.name}: No answer was found in this file; are its labels the key's?",)) for student in blank
    ]
    sections += [[Headline(("Unreadable, for you to look at:",)), *flagged]] if flagged else []
    sections.append([Prose((book.rounding,), 0)])
    return "\n".join(TextReport(options).set(section) for section in sections)


def _cell(part: Part, mark: Mark) -> str:
    return {"missing": "-", "unreadable": "?"}.get(mark.verdict) or value_word(part.points * mark.share)


def to_json(book: Gradebook, options: Options, solutions: bool) -> str:
    def fields(student: Marked, part: Part) -> dict[str, object]:
        mark = student.marks[part]
        scores = {"score": _number(part.points * mark.share), "max_score": _number(part.points)}
        words = {
            "mistake": mark.mistake,
            "message": _message(mark, solutions),
            "answer": student.answers.get(part, "")[:1000] or None,
        }
        return {"problem": part.problem.name, "label": part.label, "verdict": mark.verdict, **scores, **words}

    submissions = [
        {
            "name": each.name,
            "path": each.path,
            "score": _number(each.score),
            "max_score": _number(book.points),
            "parts": [fields(each, part) for part in book.parts],
        }
        for each in book.students
    ]
    return json.dumps({"rounding": book.rounding, "submissions": submissions}) + "\n"


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    cell = re.sub(r"[\x00-\x1f]", " ", cell)
    return re.sub(r"(^|;)(\s*[-+=@])", r"\1'\2", cell)


def to_csv(book: Gradebook, options: Options, solutions: bool) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(
        ["name", "score", "max_score", *(_as_text(part.title) for part in book.parts), "unreadable", "file", "rounding"]
    )
    for student in book.students:
        scores = (student.score, book.points, *(part.points * student.marks[part].share for part in book.parts))
        flagged = ", ".join(part.title for part in book.parts if student.marks[part].verdict == "unreadable")
        writer.writerow(
            [_as_text(student.name), *map(_number, scores), *map(_as_text, (flagged, student.path, book.rounding))]
        )
    # Without the mark, Excel reads accented names as Windows text.
    return output.getvalue() if output.getvalue().isascii() else "\ufeff" + output.getvalue()


def to_gradescope(book: Gradebook, options: Options, solutions: bool) -> str:
    answering = [student for student in book.students if student.answers] or book.students[:1]
    if len(answering) > 1:
        raise InputError(f"results.json is for one student, but {len(answering)} files hold answers; give just one")
    tests = [
        {
            "name": part.title,
            "score": _number(part.points * mark.share),
            "max_score": _number(part.points),
            "status": "passed" if mark.verdict in PASSING else "failed",
            "output": f"{mark.verdict}: {_message(mark, solutions)}",
            "output_format": "text",
            "visibility": "visible",
        }
        for part, mark in answering[0].marks.items()
    ]
    whole = {
        "score": _number(answering[0].score),
        "output": book.rounding,
        "output_format": "text",
        "stdout_visibility": "hidden",
    }
    return json.dumps({**whole, "tests": tests}, indent=2) + "\n"


class _Feedback:
    """The model solutions are typeset once, for the whole class."""

    def __init__(self, book: Gradebook, options: Options, solutions: bool) -> None:
        from probcalc.render import html

        self._book, self._solutions, self._html = book, solutions, html
        records = {
            part: part.record._replace(problem=None, label=None, descriptions=()) for part in book.parts if solutions
        }
        self._worked = {
            part: html.set_blocks(Document(options, html.MathML).blocks(record)) for part, record in records.items()
        }

    def of(self, student: Marked) -> str:
        book, set_blocks = self._book, self._html.set_blocks
        pieces = [set_blocks([Title(f"{student.name}: {value_word(student.score)} of {value_word(book.points)}")])]
        for part, mark in student.marks.items():
            tone = (
                "good" if mark.verdict in PASSING else "doubt" if mark.share or mark.verdict == "unreadable" else "bad"
            )
            score = f"{value_word(part.points * mark.share)} of {value_word(part.points)}"
            blocks: list[Block] = [Headline((f"{part.title} {part.typed.strip()} ?  {mark.verdict}, {score}",), tone)]
            blocks += [Verbatim(tuple(student.answers[part][:1000].split("\n")))] if part in student.answers else []
            pieces.append(set_blocks([*blocks, Prose((_message(mark, self._solutions),))]))
            if part in self._worked and mark.verdict not in PASSING:
                pieces.append(f'<div class="solution">{self._worked[part]}</div>')
        return f'<section class="student">{"".join(pieces)}{set_blocks([Prose((book.rounding,), 0)])}</section>'


def to_html(book: Gradebook, options: Options, solutions: bool) -> str:
    from probcalc.render.html import page

    return page("Feedback", "".join(map(_Feedback(book, options, solutions).of, book.students)))


def pages(book: Gradebook, options: Options, solutions: bool) -> Iterator[tuple[str, str]]:
    """A file name and a page for each student, with nothing on it about the others."""
    from probcalc.render.html import page

    feedback, taken = _Feedback(book, options, solutions), set[str]()
    for student in book.students:
        stem = re.sub(r"[^\w .-]", "_", student.name).strip(" .")[:80] or "_"
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        yield f"{stem}.html", page(student.name, feedback.of(student))


FORMATS: dict[str, Callable[[Gradebook, Options, bool], str]] = {
    "text": to_text,
    "json": to_json,
    "csv": to_csv,
    "html": to_html,
    "gradescope": to_gradescope,
}
