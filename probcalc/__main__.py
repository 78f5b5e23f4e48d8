"""Where the command starts and ends."""

import gc
import os


def start() -> int:
    # Nearly all that is allocated lives until the end, so looking for garbage often is wasted time: imports included.
    gc.set_threshold(200_000, 20, 20)
    # numpy only multiplies one vector at a time here, and starts faster without a pool of threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from probcalc.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
