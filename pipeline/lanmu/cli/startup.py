"""Settings for the whole process that make a short run shorter. The Python interface leaves them alone.

The figures are for 14,000 articles on two cores.
"""

import ctypes
import gc
import sys

_USUAL_THRESHOLDS = gc.get_threshold()
_M_ARENA_MAX = -8  # from glibc's malloc.h


def speed_up() -> None:
    gc.set_threshold(1_000_000)  # Collecting while scipy loads adds 9% to a run after an edit.
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        # Otherwise each thread keeps the memory that it frees to itself, which adds 16% to a run's peak.
        libc.mallopt(_M_ARENA_MAX, 1)


def prepare_to_stay() -> None:
    """A command that runs for hours must collect as usual, or each run would leave its models behind."""
    gc.collect()
    gc.freeze()  # The libraries are loaded by now, and need not be searched again and again.
    gc.set_threshold(*_USUAL_THRESHOLDS)
