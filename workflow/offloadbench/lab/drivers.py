"""Binds a machine's accelerator to UIO, to our module, or to nothing."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from offloadbench.lab.agent import sha256_of, upload
from offloadbench.lab.root import as_root
from offloadbench.lab.shell import Shell

_UNBIND = """
# A PCIe card has no such node.
for node in /sys/bus/platform/devices/*.offloadbench; do [ -d "$node" ] || node=; done
override() { [ -z "$node" ] || echo "$1" > "$node/driver_override"; }
probe() { [ -z "$node" ] || echo "${node##*/}" > /sys/bus/platform/drivers_probe; }
# The kernel frees a closed socket's algorithm a moment later.
[ ! -d /sys/module/offloadbench ] || rmmod offloadbench || { sleep 1; rmmod offloadbench; }
[ ! -d "${node:-/none}/driver" ] || echo "${node##*/}" > "$node/driver/unbind"
"""
# Newer kernels run them after insmod has returned, and they move the hardware's counters.
_AWAIT_SELF_TESTS = """
while grep -q '^type *: larval' /proc/crypto; do sleep 1; done
"""


@dataclass(frozen=True)
class Driver:
    """A script that binds a driver, run after the last one is unbound."""

    script: str


# No driver has this name, so none can bind while the fabric is unconfigured.
UNBOUND = Driver("override none")
# Whatever the kernel would bind at boot.
DEFAULT = Driver('override ""; probe')
UIO = Driver("modprobe -q uio_pdrv_genirq || true; override uio_pdrv_genirq; probe")


def module_driver(shell: Shell, home: str, module: Path, parameter: str) -> Driver:
    path = f"{home}/offloadbench-{sha256_of(module)[:16]}.ko"
    upload(shell, module, path)
    load = shlex.join(["insmod", path, parameter])
    return Driver(f'override ""; modprobe -qa crypto_engine uio || true; {load}{_AWAIT_SELF_TESTS}')


def bind(root: Shell, driver: Driver) -> None:
    as_root(
        root,
        _UNBIND + driver.script,
        "The accelerator's driver cannot be changed: {}. Check that nothing else uses it, and "
        "that `kernel` is the running kernel's tree.",
    )
