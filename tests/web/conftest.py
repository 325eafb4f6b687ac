import pytest

from serving import serving
from support import process


@pytest.fixture(scope="package")
def project(tmp_path_factory):
    """A folder with a run on the sample. Tests that use it must change nothing."""
    folder = tmp_path_factory.mktemp("project")
    assert process("run", cwd=folder).returncode == 0
    return folder


@pytest.fixture(scope="package")
def server(project):
    with serving(cwd=project) as client:
        yield client


@pytest.fixture
def live(trained):
    """A server of the test's own, for the current folder."""
    with serving() as client:
        yield client
