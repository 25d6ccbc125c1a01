"""Makes the shipped counts again: `python -m offloadbench.measure.counting.recount [PATTERN...]`.

With patterns such as "*sha256*", only the cases that match one are counted.
"""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from fnmatch import fnmatchcase

from offloadbench.errors import as_message
from offloadbench.kinds.counted import Case
from offloadbench.lab import locks
from offloadbench.lab.agent import Skipped
from offloadbench.measure.counting import handshakes, requests, system
from offloadbench.measure.counting.emulators import board_emulator, user_emulator
from offloadbench.spec.cpu import core_names, load_core
from offloadbench.store.counts import DRIVERS, Curve, counts_file, read_curves, write_curve_file

# The virtual board's own, to which the counts of its kernel's crypto belong.
BOARD_CORE = "cortex-a9"
# The file that a curve belongs in, its case, and the curve.
Counted = tuple[str, Case, Curve]


def _is_wanted(case: Case, patterns: Sequence[str]) -> bool:
    return not patterns or any(fnmatchcase(str(case), pattern) for pattern in patterns)


def count_software(patterns: Sequence[str]) -> Iterator[Counted]:
    cases = [*requests.software_cases(), *handshakes.software_cases()]
    for core in core_names():
        with user_emulator(core, load_core(core).architecture) as emulator:
            for case, count in cases:
                # A core without crypto instructions has none to turn off.
                with suppress(Skipped):
                    if _is_wanted(case, patterns):
                        yield core, case, count(emulator)


def count_on_board(patterns: Sequence[str]) -> Iterator[Counted]:
    owners = {
        BOARD_CORE: [*requests.kernel_cases()],
        DRIVERS: [*requests.driver_cases(), *handshakes.driver_cases(), *system.driver_cases()],
    }
    cases = [(owner, *each) for owner, own in owners.items() for each in own]
    if cases := [each for each in cases if _is_wanted(each[1], patterns)]:
        with board_emulator() as board:
            for owner, case, count in cases:
                yield owner, case, count(board)


def _listed(is_on_board: bool, patterns: Sequence[str]) -> list[Counted]:
    found = []
    for owner, case, curve in (count_on_board if is_on_board else count_software)(patterns):
        print(f"Counted {case} ({owner}).", file=sys.stderr, flush=True)
        found.append((owner, case, curve))
    return found


def main(patterns: Sequence[str]) -> None:
    with locks.working(), ProcessPoolExecutor(2) as pool:
        found = [each for part in pool.map(_listed, (True, False), [patterns] * 2) for each in part]
    for owner in dict.fromkeys(owner for owner, _, _ in found):
        kept = read_curves(owner) if patterns and counts_file(owner).exists() else {}
        write_curve_file(
            counts_file(owner), kept | {str(case): curve for o, case, curve in found if o == owner}
        )


if __name__ == "__main__":
    with as_message():
        main(sys.argv[1:])
