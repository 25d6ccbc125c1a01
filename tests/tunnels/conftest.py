import pytest

from offloadbench.measure.sites.machine import MachineSite
from offloadbench.measure.tunnels import job as crossing
from support.links import network, processes_in, write_local_lab


@pytest.fixture
def memory(folder, monkeypatch):
    """Where a lab's links keep their files. A cell takes one sample, and must leave nothing."""
    monkeypatch.setattr(MachineSite, "single_sample", "once")
    monkeypatch.setattr(crossing, "PINGS", 100)
    place = folder / "m"
    place.mkdir()
    write_local_lab(place)
    before = network()
    yield place
    assert (processes_in(place), list(place.iterdir())) == ({}, [])
    assert network() == before
