from types import SimpleNamespace

import psutil
import pytest

from lanmu.models import memory
from support import write

pytestmark = pytest.mark.system


GIGABYTE = 10**9


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Returns a function that sets the free memory and swap, and the files of the control groups."""
    monkeypatch.setattr(memory, "CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(rss=0))

    def set_up(available, swap, own="", files=None):
        figures = SimpleNamespace(available=available * GIGABYTE, total=(available + swap) * GIGABYTE)
        monkeypatch.setattr(psutil, "virtual_memory", lambda: figures)
        monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(free=swap * GIGABYTE))
        write(tmp_path / "own", own)
        for name, content in (files or {}).items():
            write(tmp_path / "cgroup" / name, str(content))

    return set_up


def test_a_busy_laptop_may_use_its_swap(lanmu, machine):
    machine(available=0.1, swap=4)
    lanmu("train", "--models", "svm")


def test_svm_refuses_early_unless_it_is_told_of_more_memory(lanmu, machine, monkeypatch):
    machine(available=0.1, swap=0)
    message = lanmu.error("train", "--models", "svm")
    assert "svm needs about 0.4 GB" in message
    assert "LANMU_MEMORY_GB" in message
    monkeypatch.setenv("LANMU_MEMORY_GB", "lots")
    assert "not a size" in lanmu.error("train", "--models", "svm")
    monkeypatch.setenv("LANMU_MEMORY_GB", "1.5")
    lanmu("train", "--models", "svm")


@pytest.mark.parametrize(
    ("own", "files"),
    [
        (
            "0::/box/job",
            {
                "box/job/memory.max": "max",
                "box/memory.max": 2 * GIGABYTE,
                "box/memory.current": GIGABYTE,
                "box/memory.swap.max": 0,
                "box/memory.stat": "anon 5\ninactive_file 500000000",
            },
        ),
        (
            "5:cpu:/x\n4:memory:/docker/abc",
            {
                "memory/memory.limit_in_bytes": 2 * GIGABYTE,
                "memory/memory.usage_in_bytes": GIGABYTE // 2,
                "memory/memory.memsw.limit_in_bytes": 2 * GIGABYTE,
                "memory/memory.memsw.usage_in_bytes": GIGABYTE // 2,
            },
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_limit_counts(machine, own, files):
    machine(available=60, swap=8, own=own, files=files)
    assert memory.usable_bytes() == 1.5 * GIGABYTE


def test_windows_without_performance_counters(monkeypatch):
    def fail():
        raise RuntimeError("PdhAddEnglishCounterW failed.")

    monkeypatch.setattr("psutil.swap_memory", fail)
    assert memory.usable_bytes() > 0
