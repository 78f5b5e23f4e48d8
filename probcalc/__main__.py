"""Where the command starts and ends."""

import gc
import os

from probcalc.garbage import seldom_collected


@seldom_collected()
def start() -> int:
    # numpy only multiplies one vector at a time here, and starts faster without a pool of threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from probcalc.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
