"""The probcalc command."""

import argparse
import math
import os
import sys
from collections.abc import Iterator, Sequence

from probcalc import __version__, limits, terminal
from probcalc.errors import InputError
from probcalc.model import results
from probcalc.model.numbers import DIGITS
from probcalc.render.document import Options
from probcalc.render.formats import ENDINGS, render
from probcalc.render.text import TextReport
from probcalc.session import Runner, Settings
from probcalc.syntax.source import Source

GRADE_ENDINGS = {".txt": "text", ".json": "json", ".csv": "csv", ".html": "html"}
_USAGE = """probcalc                       open the prompt, or run piped input
       probcalc [run] FILE...         run scripts
       probcalc -e "STATEMENTS"
       probcalc grade KEY SUBMISSION..."""


def _digits(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 1 <= int(text) <= 1000):
        raise argparse.ArgumentTypeError("give a whole number from 1 to 1000")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise argparse.ArgumentTypeError("give a number of seconds above 0")
    return seconds


def _parser(grading: bool) -> argparse.ArgumentParser:
    if grading:
        parser = argparse.ArgumentParser("probcalc grade", description="Mark submissions against a key.")
        parser.add_argument("key", metavar="KEY", help="a script whose questions have labels")
        parser.add_argument("files", nargs="+", metavar="SUBMISSION", help="files, folders or .zip archives")
        parser.add_argument("--format", choices=[*GRADE_ENDINGS.values(), "gradescope"])
        parser.add_argument("--solutions", action="store_true", help="let students see the solutions in Gradescope")
    else:
        parser = argparse.ArgumentParser(
            "probcalc", _USAGE, "State what you know; get the exact answer, with its working."
        )
        parser.add_argument("files", nargs="*", metavar="FILE", help="scripts to run; - is standard input")
        parser.add_argument("-e", dest="statements", action="append", default=[], help="run these statements")
        parser.add_argument("-i", dest="stay", action="store_true", help="stay at the prompt afterwards")
        parser.add_argument("--format", choices=list(ENDINGS.values()))
    parser.add_argument("-o", dest="output", metavar="FILE", help="write here; the ending picks the format")
    parser.add_argument("--brief", action="store_true", help="answers only, without the working")
    parser.add_argument("--hints", action="store_true", help="verdicts and nudges, without the answers")
    parser.add_argument(
        "--digits", type=_digits, default=DIGITS, metavar="N", help="significant digits in decimals (4)"
    )
    parser.add_argument(
        "--timeout", type=_seconds, default=limits.SECONDS, metavar="SECONDS", help="for each question (10)"
    )
    parser.add_argument("--version", action="version", version=f"probcalc {__version__}")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    terminal.prepare_streams()
    terminal.keep_interruptions()
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words[:1] in (["run"], ["grade"]) else "run"
    parser = _parser(command == "grade")
    arguments = parser.parse_intermixed_args(words)
    try:
        _choose_format(arguments, GRADE_ENDINGS if command == "grade" else ENDINGS)
        status = _grade(arguments) if command == "grade" else _run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"probcalc: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes again at exit, which would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"probcalc: {error}", file=sys.stderr)
        return 2
    return status


def _choose_format(arguments: argparse.Namespace, endings: dict[str, str]) -> None:
    output = arguments.output
    if output and os.path.isfile(output):
        inputs = [*arguments.files, getattr(arguments, "key", "")]
        if output.lower().endswith(".prob") or any(
            os.path.exists(each) and os.path.samefile(each, output) for each in inputs
        ):
            raise InputError(f"-o would overwrite {output}, which is input; choose another name")
    if output and not arguments.format:
        arguments.format = endings.get(os.path.splitext(output)[1].lower())
        if arguments.format is None:
            raise InputError(
                f"the ending of {output} names no format; use one of {', '.join(endings)}, or add --format"
            )
    arguments.format = arguments.format or "text"


def _settings(arguments: argparse.Namespace) -> tuple[Settings, Options]:
    explain = not arguments.brief or arguments.hints or arguments.format == "json"
    settings = Settings(
        arguments.digits, arguments.timeout, explain, terminal.show_progress if sys.stderr.isatty() else None
    )
    return settings, Options(arguments.digits, arguments.brief, arguments.hints)


def _grade(arguments: argparse.Namespace) -> int:
    from probcalc.grade import KeyRefused, mark_all, read_key
    from probcalc.render import grades

    settings, options = _settings(arguments)
    try:
        key = read_key(arguments.key, settings._replace(explain=True))
    except KeyRefused as refusal:
        report = TextReport(options)
        sys.stderr.writelines([*map(report.text, refusal.records), f"probcalc: {refusal}\n"])
        return max(exit_status(record.outcome) for record in refusal.records)
    book = mark_all(key, arguments.files, settings, leave_out=[arguments.key, arguments.output or arguments.key])
    solutions = arguments.solutions if arguments.format == "gradescope" else not arguments.hints
    if arguments.format == "html" and arguments.output and _is_folder(arguments.output):
        os.makedirs(arguments.output, exist_ok=True)
        for name, page in grades.pages(book, options, solutions):
            emit(page, os.path.join(arguments.output, name))
    elif arguments.format == "text" and not arguments.output:
        sys.stdout.write(grades.FORMATS["text"](book, options, solutions))
    else:
        emit(grades.FORMATS[arguments.format](book, options, solutions), arguments.output)
    return 0


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) or not os.path.splitext(path)[1]


def _sources(arguments: argparse.Namespace) -> Iterator[Source | results.Record]:
    """Each script, or the error that it cannot be read."""
    from probcalc.files.text import decode, read_text

    for path in arguments.files or ([] if arguments.statements else ["-"]):
        try:
            if path != "-":
                yield Source(read_text(path, limits.SCRIPT_BYTES), path)
            elif len(data := sys.stdin.buffer.read(limits.SCRIPT_BYTES + 1)) > limits.SCRIPT_BYTES:
                raise InputError(f"the input is too large: the limit is {limits.SCRIPT_BYTES // 1_000_000} MB")
            else:
                yield Source(decode(data, "the input"))
        except InputError as error:
            yield results.Record(results.Error(error.message, 0, 0, 0, ""), 0, file=path)
    if arguments.statements:
        # In an ASCII locale Python leaves other characters undecoded.
        yield Source("\n".join(arguments.statements).encode(errors="surrogateescape").decode(errors="replace"))


def _run(arguments: argparse.Namespace) -> int:
    settings, options = _settings(arguments)
    bare = not (arguments.files or arguments.statements)
    if bare and (arguments.stay or sys.stdin.isatty()):
        return _prompt([], settings, options)
    streaming = arguments.format == "text" and not arguments.output
    report = TextReport(options, terminal.has_colour(sys.stdout), terminal.width_of(sys.stdout))
    errors = TextReport(options._replace(brief=True), terminal.has_colour(sys.stderr), terminal.width_of(sys.stderr))
    scripts, records, status = [], [], 0
    for source in _sources(arguments):
        scripts += [source] if isinstance(source, Source) else []
        for record in Runner(settings).run(source) if isinstance(source, Source) else [source]:
            status = max(status, exit_status(record.outcome))
            if not streaming:
                records.append(record)
            if isinstance(record.outcome, results.Error) and (arguments.format != "json" or arguments.output):
                sys.stdout.flush()
                sys.stderr.write(errors.text(record._replace(problem=None)))
            elif streaming:
                sys.stdout.write(report.text(record))
    if not streaming:
        emit(render(records, arguments.format, options), arguments.output)
    return _prompt(scripts[-1:], settings, options) if arguments.stay else status


def _prompt(scripts: list[Source], settings: Settings, options: Options) -> int:
    from probcalc.repl.prompt import prompt

    return prompt(scripts, settings, options)


def emit(text: str, path: str | None) -> None:
    """A document says that it is UTF-8, so it is, whatever the terminal's own encoding."""
    if path:
        from probcalc.files.text import write_whole

        write_whole(path, text)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="replace"))


def exit_status(outcome: results.Outcome) -> int:
    if isinstance(outcome, results.Error):
        return 2
    failed = isinstance(outcome, results.Check) and not outcome.passes
    return int(failed or isinstance(outcome, results.Contradiction | results.GaveUp))
