"""Counts the software of the user's own algorithm, when a forecast first asks for it."""

from pathlib import Path

from offloadbench.build.agent import agent_name
from offloadbench.build.cache import ensure_built, source_hash
from offloadbench.kinds import counted
from offloadbench.kinds.algorithms.own import OwnAlgorithm
from offloadbench.kinds.counted import Case, Counts
from offloadbench.lab import locks
from offloadbench.measure.counting import requests
from offloadbench.measure.counting.emulators import counting_toolchain, user_emulator
from offloadbench.spec.cell import OPENSSL, OWN_C
from offloadbench.spec.cpu import load_core
from offloadbench.store.counts import Curve, read_curve_file, write_curve_file

# The price of crypto that nobody has published a speed for.
_CRYPTO = "other_scalar_crypto"


def own_curve(core: str, case: Case, algorithm: OwnAlgorithm) -> Curve:
    """Raises an OffloadbenchError if it cannot be counted here."""
    architecture, op = load_core(core).architecture, algorithm.ops[0]
    op = next((each for each in algorithm.ops if case.task.endswith(f" {each}")), op)

    def count(folder: Path) -> None:
        with locks.working(), user_emulator(core, architecture, algorithm) as emulator:
            agent = requests.software_agent(emulator, case.code)
            options = {"engine": OWN_C if case.code == OWN_C else OPENSSL, "op": op}
            sizes = requests.SOFTWARE_SIZES
            curve = requests.request_curve(
                emulator, agent, options, algorithm, case.style, sizes, 2
            )
        by_size = {size: _as_crypto(counts) for size, counts in curve.by_size.items()}
        write_curve_file(folder / "counts.jsonl", {str(case): Curve(by_size, curve.block)})

    key = source_hash([], agent_name(counting_toolchain(architecture, algorithm)), core, str(case))
    what = f"the counts of {algorithm.name} on a {load_core(core).title}"
    return read_curve_file(ensure_built(f"counts-{key}", count, what) / "counts.jsonl")[str(case)]


def _as_crypto(counts: Counts) -> Counts:
    """Its functions have no names that we know, and the agent's own are a trifle beside them."""
    own = {name: count for name, count in counts.items() if name != counted.USER}
    return own | {_CRYPTO: counts.get(_CRYPTO, 0) + counts.get(counted.USER, 0)}
