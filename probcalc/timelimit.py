"""One time limit for everything: a watchdog thread raises an exception in the thread that overruns.

Unlike a signal, this works on Windows and off the main thread; unlike a worker process, it costs nothing until
it fires. It reaches any Python code, sympy included. z3 runs in C, so it is handed `remaining()` instead.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_POLL = 0.05
_lock = threading.Lock()
_deadlines: dict[int, float] = {}
_watchdog: threading.Thread | None = None


class TimeUp(BaseException):
    """Not an `Exception`, so that no library's catch-all swallows it."""


def remaining() -> float:
    return _deadlines.get(threading.get_ident(), float("inf")) - time.monotonic()


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `TimeUp` in the block once `seconds` have passed, or an enclosing limit has."""
    global _watchdog
    thread = threading.get_ident()
    outer = _deadlines.get(thread)
    try:
        with _lock:
            _deadlines[thread] = time.monotonic() + min(seconds, remaining())
            if _watchdog is None or not _watchdog.is_alive():
                _watchdog = threading.Thread(target=_watch, daemon=True)
                _watchdog.start()
        yield
    finally:
        with _lock:
            if outer is None:
                _deadlines.pop(thread, None)
            else:
                _deadlines[thread] = outer


def _watch() -> None:
    global _watchdog
    while True:
        time.sleep(_POLL)
        with _lock:
            if not _deadlines:
                _watchdog = None
                return
            for thread, deadline in _deadlines.items():
                if time.monotonic() > deadline:
                    import ctypes

                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeUp))
                    # A finaliser may swallow the exception, so fire again if the block is still running.
                    _deadlines[thread] = time.monotonic() + 4 * _POLL
