"""How much memory this process may use."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lanmu.base.messages import LanmuError

OVERRIDE = "LANMU_MEMORY_GB"
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_bytes() -> float:
    """What this process holds already, plus what the machine and its container can still give it."""
    if override := os.environ.get(OVERRIDE):
        return _parse_gigabytes(override)
    import psutil

    memory, free_swap = psutil.virtual_memory(), 0
    with suppress(RuntimeError):  # Windows cannot tell if its performance counters are switched off.
        free_swap = psutil.swap_memory().free
    held = psutil.Process().memory_info().rss
    # Other programs are moved to swap to make room. macOS adds swap as it is needed.
    on_machine = memory.total if sys.platform == "darwin" else held + memory.available + free_swap
    return min([on_machine, *(held + room for room in _container_room(free_swap))])


def _parse_gigabytes(text: str) -> float:
    try:
        if (gigabytes := float(text)) > 0:
            return gigabytes * 1e9
    except ValueError:
        pass
    raise LanmuError(
        "{override}={text}: this is not a size. Give a number of gigabytes, such as 8.",
        override=OVERRIDE,
        text=text,
    )


def _container_room(free_swap: float) -> Iterator[float]:
    """The bytes that each Linux control group around this process has left."""
    for group in _control_groups():
        statistics = dict(line.split() for line in _read(group / "memory.stat").splitlines())
        if (group / "memory.max").exists():  # Version 2
            room = _room(group / "memory.max", group / "memory.current")
            room += min(free_swap, _room(group / "memory.swap.max", group / "memory.swap.current"))
        else:  # Version 1, in which "memsw" is memory and swap together
            room = free_swap + _room(group / "memory.limit_in_bytes", group / "memory.usage_in_bytes")
            room = min(
                room, _room(group / "memory.memsw.limit_in_bytes", group / "memory.memsw.usage_in_bytes")
            )
        # Cached files count as used, but the system drops them on demand.
        yield room + sum(int(statistics.get(name, 0)) for name in ("active_file", "inactive_file"))


def _control_groups() -> Iterator[Path]:
    for line in _read(OWN_CGROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers in ("", "memory"):
            group = Path(path.lstrip("/"))
            yield from (CGROUPS / controllers / folder for folder in (group, *group.parents))


def _room(limit_file: Path, usage_file: Path) -> float:
    limit, usage = _read(limit_file), _read(usage_file)
    return max(int(limit) - int(usage or 0), 0) if limit.isdecimal() else math.inf


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8").strip()
    except OSError:
        return ""
