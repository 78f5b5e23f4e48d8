"""Runs one command, and writes its seconds, peak memory and exit status to standard error.

A process is charged with the peak memory of the one that started it, so a small one must do the starting.

python launch.py MOST_SECONDS COMMAND...
"""

import os
import signal
import sys
import time

most_seconds, *command = sys.argv[1:]
start = time.perf_counter()
pid = os.posix_spawnp(
    command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
)
signal.signal(signal.SIGALRM, lambda *_: os.kill(pid, signal.SIGKILL))
signal.alarm(int(most_seconds))
_, status, usage = os.wait4(pid, 0)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(time.perf_counter() - start, megabytes, os.waitstatus_to_exitcode(status), file=sys.stderr)
