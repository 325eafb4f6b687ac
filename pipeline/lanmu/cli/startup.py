"""Settings for the whole process that make a short run shorter. The Python interface leaves them alone."""

import ctypes
import gc
import os
import sys
from importlib import util

_USUAL_THRESHOLDS = gc.get_threshold()
_M_ARENA_MAX = -8  # from glibc's malloc.h


def speed_up() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads would only spin beside ours.
    gc.set_threshold(1_000_000)  # Collecting while numba and scipy load costs a tenth of a run.
    # Once glibc has freed a block this large, it reuses smaller ones instead of handing each back to the
    # system and faulting it in again. That is a fifth of the time that a shard takes.
    bytes(31 << 20)
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        # Otherwise each thread keeps the memory that it frees to itself, which is a sixth of a run's peak.
        libc.mallopt(_M_ARENA_MAX, 1)
    import numpy

    # scipy touches every name in numpy, which imports these two: a tenth of a re-run, for nothing.
    for name in ("f2py", "testing"):
        spec = util.find_spec(f"numpy.{name}")
        if spec and spec.loader and spec.name not in sys.modules:
            spec.loader = util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


def prepare_to_stay() -> None:
    """A command that runs for hours must collect as usual, or each run would leave its models behind."""
    gc.collect()
    gc.freeze()  # The libraries are loaded by now, and need not be searched again and again.
    gc.set_threshold(*_USUAL_THRESHOLDS)
