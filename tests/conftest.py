import pytest

from offloadbench.workloads import workload
from support.sshd import sshd


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder. Runs made in this process take short samples."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workload, "SAMPLE_SECONDS", 0.002)
    return tmp_path


@pytest.fixture
def server(folder):
    with sshd(folder / "server") as started:
        yield started
