"""What a simulation prints goes to a log, which also tells whether the design ended it."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from offloadbench.errors import OffloadbenchError

SIMULATION_LOG = "simulation"
# As in drivers/sim/console.cpp.
_VARIABLE = "OFFLOADBENCH_SIMULATION_LOG"
_ENDING = re.compile(r"\n(The simulation ended\b.*)\n\Z")


@contextmanager
def simulation_log(keep: Callable[[str], object]) -> Iterator[dict[str, str]]:
    """Gives the agent's variables. `keep` gets the text, if there is any."""
    with tempfile.NamedTemporaryFile("r", prefix="offloadbench-", errors="replace") as log:
        try:
            yield {_VARIABLE: log.name}
        finally:
            if text := log.read():
                keep(text)
            # The driver can only tell that the design is gone.
            if ending := _ENDING.search(text):
                raise OffloadbenchError(f"{ending[1].rstrip('.')}.")
