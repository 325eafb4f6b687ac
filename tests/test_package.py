import ast
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from support import DOCUMENTS, ROOT, table, write


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["predict", "--help"]], ids=" ".join)
def test_help_loads_no_heavy_library(arguments):
    output = python(
        f"""
import atexit, sys, lanmu.cli
heavy = {{"numba", "scipy", "pandas", "sklearn", "jieba"}}
atexit.register(lambda: print("loaded:", *heavy & set(sys.modules)))
sys.argv[1:] = {arguments}
lanmu.cli.main()
"""
    )
    assert output.startswith("Usage: lanmu")
    assert output.endswith("loaded:\n")


def test_using_lanmu_from_python_changes_nothing_in_the_process(tmp_path):
    write(
        tmp_path / "news.csv",
        table(["label", "text"], rows=[(c, f'"{text}"' * 900) for c, _, text in DOCUMENTS[::5]]),
    )
    output = python(
        f"""
import csv, gc, os, sys, tracemalloc, numpy, sklearn.base
def state():
    lazy = [name for name, module in sys.modules.items() if type(module).__name__ == "_LazyModule"]
    return csv.field_size_limit(), gc.get_threshold(), dict(os.environ), lazy
before = state()
tracemalloc.start()
import lanmu.cli, lanmu.base.workers
print(tracemalloc.get_traced_memory()[1] < 10e6)
tracemalloc.stop()
lanmu.Workspace(home={str(tmp_path)!r}).run({str(tmp_path / "news.csv")!r})
print(state() == before)
"""
    )
    assert output.split() == ["True", "True"]


def test_no_folder_imports_anothers_private_names():
    imports = [
        (path.name, alias.name)
        for path in (ROOT / "pipeline" / "lanmu").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lanmu")
        for alias in node.names
    ]
    assert len(imports) > 100
    assert not [entry for entry in imports if entry[1].startswith("_")]


def test_an_intel_mac_gets_a_numba_that_has_wheels_for_it():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    for machine, allows_newer in {"x86_64": False, "arm64": True}.items():
        mac = {"sys_platform": "darwin", "platform_machine": machine}
        rules = [
            r
            for r in map(Requirement, wanted)
            if r.name == "numba" and (not r.marker or r.marker.evaluate(mac))
        ]
        assert all("0.62.1" in rule.specifier for rule in rules)
        assert all("0.63.0" in rule.specifier for rule in rules) == allows_newer


@pytest.mark.parametrize(("version", "name"), [("3.14", "opencc"), ("3.15", "opencc-py")])
def test_each_python_gets_one_opencc_that_needs_no_compiler(version, name):
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    rules = [rule for rule in map(Requirement, wanted) if rule.name.startswith("opencc")]
    chosen = [
        rule.name for rule in rules if not rule.marker or rule.marker.evaluate({"python_version": version})
    ]
    assert chosen == [name]
