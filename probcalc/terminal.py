"""The standard streams: colour, width, progress, and characters that a console cannot show."""

import _thread
import codecs
import io
import os
import sys
import threading
from typing import TextIO

from probcalc.render.text import ASCII
from probcalc.timelimit import TimeUp


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(ASCII.get(each) or each.encode("ascii", "backslashreplace").decode() for each in missing), error.end


def prepare_streams() -> None:
    codecs.register_error("probcalc", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="probcalc")


def keep_interruptions() -> None:
    """A finaliser that is running when Ctrl-C or the time limit strikes swallows it, and prints a traceback."""
    report = sys.unraisablehook

    def hook(swallowed: "sys.UnraisableHookArgs") -> None:
        if swallowed.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        elif swallowed.exc_type is not TimeUp:  # which strikes again by itself
            report(swallowed)

    sys.unraisablehook = hook


def has_colour(stream: TextIO) -> bool:
    understands_codes = os.name != "nt" or "WT_SESSION" in os.environ
    return stream.isatty() and understands_codes and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def width_of(stream: TextIO) -> int:
    try:
        return min(os.get_terminal_size(stream.fileno()).columns or 100, 120)
    except (OSError, ValueError):
        return 100


def show_progress(text: str | None) -> None:
    """One line on a terminal, rewritten in place; None clears it."""
    if sys.stderr.isatty():
        width = width_of(sys.stderr) - 1
        sys.stderr.write(f"\r{(text or '')[:width]:<{width}}\r")
        sys.stderr.flush()
