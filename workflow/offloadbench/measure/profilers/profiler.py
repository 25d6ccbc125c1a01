"""What the profilers have in common."""

import base64
import shlex
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.evidence import Sample
from offloadbench.lab.agent import Skipped, shell_call
from offloadbench.lab.shell import Shell, Unreachable

# The command that a profiler runs. It lasts as long as the agent's timed work.
WINDOW = 'sh window "$2" "$3"'
_WINDOW_SCRIPT = 'exec 3<"$2"; echo >"$1"; read line <&3; exit 0'
_MARK = "@offloadbench\n"
FETCH_SECONDS = 600


@dataclass
class Profiler(ABC):
    """Serves one sample."""

    # With root's rights, where the lab file gives them.
    shell: Shell
    # On the machine, and on the controller, where what it fetches stays for the next.
    folder: str
    local: Path
    # Whether some of the cell's work is done outside the agent's process.
    whole_machine: bool
    # Held while the controller's CPU works for it.
    working: Callable[[], AbstractContextManager[object]]

    # How many times longer than usual a sample lasts.
    stretch: ClassVar[int] = 1
    remedy: ClassVar[str] = ""

    @abstractmethod
    def command(self) -> str:
        """Runs WINDOW under watch, with the agent's id in $1. Raises Skipped if it cannot."""

    @abstractmethod
    def collect(self, keep: Path, seconds: float) -> Sample:
        """What to note of a sample that lasted `seconds`. Whole files may go into `keep`."""

    def watch(self, take: Callable[[str], Sample], keep: Path) -> Sample:
        """`take` is given the agent's option `observer`."""
        clearing = f"rm -rf {shlex.quote(self.folder)}"
        shell_call(self.shell, f"{clearing} && mkdir -m 700 {shlex.quote(self.folder)}")
        try:
            window = f"echo {shlex.quote(_WINDOW_SCRIPT)} >window"
            sample = take(f"{self._prelude()}exec >log 2>&1 </dev/null\n{window}\n{self.command()}")
            return sample | self.collect(keep, sample["observed_seconds"])
        except OffloadbenchError as error:
            # The agent knows only that its observer ended.
            if not str(error).startswith("the profiler"):
                raise
            log = " ".join(self.ask("cat log").split())[:300]
            remedy = self.remedy if isinstance(error, Skipped) else ""
            raise type(error)(f"{str(error).capitalize()}: {log} {remedy}".strip()) from None
        finally:
            # What root made, the account itself could not clear away.
            with suppress(Unreachable):
                self.shell.run(clearing, 60)

    def _prelude(self) -> str:
        return f"cd {shlex.quote(self.folder)} || exit\nexport LC_ALL=C\n"

    def ask(self, script: str, seconds: float = 60) -> str:
        """What the script prints, without any greeting of a login script."""
        reply = self.shell.run(f"{self._prelude()}echo {_MARK}{script}", seconds)
        said = reply.output.partition(_MARK)[2]
        if reply.status:
            raise OffloadbenchError(f"`{script[:80]}` failed: {reply.output.strip()[-300:]}")
        return said

    def has(self, program: str) -> bool:
        return bool(self.ask(f"command -v {program} || :").strip())

    def fetch(self, names: Iterable[str], into: Path) -> None:
        """An absolute path keeps its folders."""
        packing = f"tar -chf - {shlex.join(names)} 2>log | gzip -1 | base64"
        archive = base64.b64decode(self.ask(packing, FETCH_SECONDS))
        into.mkdir(parents=True, exist_ok=True)
        unpacking = ["tar", "-xz", "--no-same-owner", "-C", str(into)]
        if subprocess.run(unpacking, input=archive, capture_output=True).returncode:
            raise OffloadbenchError(
                "The profile could not be brought back. The machine needs tar, gzip and base64."
            )
