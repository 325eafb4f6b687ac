import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from browsers import browser, downloads, open_page, save, setting  # noqa: F401  They are fixtures.
from support import Lanmu
from tiny_encoder import build_encoder

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
os.environ["LANMU_LANG"] = "en"  # whatever the language of this machine


def pytest_collection_modifyitems(items):
    for item in items:
        if {"public_data", "browser", "encoder", "live"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture
def lanmu(tmp_path, monkeypatch):
    """Runs the real commands in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Lanmu()


@pytest.fixture
def trained(lanmu):
    """The same, after a run on the bundled sample."""
    lanmu("run")
    return lanmu


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("LANMU_DATA")
    if not folder:
        pytest.skip("LANMU_DATA does not name a folder with the public corpora (see docs/development.md)")
    return Path(folder)


@pytest.fixture(scope="session")
def sogou(public_data):
    return public_data / "sogou"


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny encoder."""
    pytest.importorskip("transformers", reason='the extra `bert` is not installed: pip install ".[bert]"')
    return build_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Wine 8 lacks bcryptprimitives.dll, which the libraries for Excel and for web pages need."""
    try:
        return (yield)
    except ImportError as error:
        if "WINEPREFIX" in os.environ and error.name in ("_python_calamine", "_resiliparse"):
            pytest.skip(f"this Wine cannot load {error.name}")
        raise
