"""Runs axi_bench.py on each width of bus."""

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from offloadbench.build.design import TOP, Design
from offloadbench.spec.variant import BUS_WIDTHS, Variant

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("bus_bits", BUS_WIDTHS)
def test_the_shell_among_independent_bus_models(tmp_path, bus_bits):
    # The 128-bit bus is also that of a PCIe host, whose addresses are wide.
    parameters = {"AddressBits": 64 if bus_bits == 128 else 32}
    bare = Variant.model_construct(parameters=parameters)
    sources = Design.of(bare, bus_bits).write(tmp_path)
    runner = get_runner("icarus")
    runner.build(sources=sources, includes=[tmp_path], hdl_toplevel=TOP, build_dir=tmp_path)
    results = runner.test("hardware.axi_bench", TOP, seed=1)
    ran, failed = get_results(results)
    assert ran and not failed
