"""Times an edit of a small core until `offloadbench check` gives its verdict.

It prints the table of docs/background/speed.md. The peer is Verilator's own build of the bare core,
which any other test bench of it needs before its first cycle.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from offloadbench import paths

ROUNDS = 5
TARGET_SECONDS = 20
CHECK = [str(Path(sys.executable).with_name("offloadbench")), "check"]
PEER = ["verilator", "--binary", "-Wno-fatal", "-Wno-lint", "--Mdir", "peer"]
# An example, its variant and its core's file; then some of its code, and a fault in place of that.
CORES = [
    ("ascon", "ascon", "ascon_core.sv", "diffuse(t, 7, 41)", "diffuse(t, 7, 40)"),
    ("core", "small-chacha", "small_chacha.v", "7'd79", "7'd71"),
]


def seconds_of(command: list[str], lab: Path, status: int) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=lab, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(
            f"{command[0]} gave {done.returncode}, and not {status}:\n{done.stdout}{done.stderr}"
        )
    return time.perf_counter() - start


def rounds(
    lab: Path, variant: str, core: Path, text: str, status: int
) -> list[tuple[float, float]]:
    times = []
    for _ in range(ROUNDS):
        # Code that no cache has seen.
        edit = f"localparam Edit = {random.randrange(2**31)};\nendmodule"
        core.write_text(text.replace("endmodule", edit), encoding="utf-8")
        shutil.rmtree(lab / "peer", ignore_errors=True)
        peer = seconds_of([*PEER, str(core)], lab, 0)
        times.append((seconds_of([*CHECK, variant], lab, status), peer))
    return times


def main() -> None:
    print("| Core | Edit | Seconds | Verilator's build of the bare core | Ratio |")
    print("|---|---|--:|--:|--:|")
    slowest = 0.0
    for example, variant, file, right, wrong in CORES:
        with tempfile.TemporaryDirectory() as folder:
            lab = Path(shutil.copytree(paths.ROOT / "examples" / example, Path(folder, "lab")))
            core = lab / "cores" / file
            text = core.read_text(encoding="utf-8")
            # The agent is built once, and no edit of a core changes it.
            seconds_of([*CHECK, variant], lab, 0)
            for status, edited in enumerate([text, text.replace(right, wrong)]):
                times = rounds(lab, variant, core, edited, status)
                ours, peers = zip(*times, strict=True)
                ratio, slowest = statistics.median(a / b for a, b in times), max(slowest, *ours)
                print(
                    f"| `{variant}` | {'A fault' if status else 'Right'} | "
                    f"{statistics.median(ours):.1f} ({min(ours):.1f}–{max(ours):.1f}) | "
                    f"{statistics.median(peers):.1f} | {ratio:.2f} |",
                    flush=True,
                )
    print(f"\nThe slowest took {slowest / TARGET_SECONDS:.0%} of the target of {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
