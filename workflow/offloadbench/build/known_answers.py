"""Checks a build against the standards' known answers before it goes to another machine."""

import subprocess

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.algorithms import SHIPPED
from offloadbench.kinds.algorithms.algorithm import Vector


def check_known_answers(agent: list[str]) -> None:
    """Every known answer must come out right, and every cipher's must decrypt again."""
    for algorithm in SHIPPED.values():
        if vector := algorithm.known_answer:
            plain, op = bytes.fromhex(vector.input), algorithm.ops[0]
            output = _crypt(agent, algorithm.name, vector, op, plain)
            if not output.hex().startswith(vector.output):
                raise _failure(algorithm.name, op, "wrong output")
            if (
                algorithm.encrypts
                and _crypt(agent, algorithm.name, vector, "decrypt", output) != plain
            ):
                raise _failure(algorithm.name, "decrypt", "wrong output")


def _crypt(agent: list[str], algorithm: str, vector: Vector, op: str, data: bytes) -> bytes:
    options = [f"{name}={getattr(vector, name)}" for name in ("key", "iv", "associated")]
    options += ["deadline=60", "engine=openssl", f"algorithm={algorithm}", f"op={op}"]
    done = subprocess.run([*agent, "crypt", *options], input=data, capture_output=True)
    if done.returncode:
        raise _failure(algorithm, op, done.stderr.decode(errors="replace").strip())
    return done.stdout


def _failure(algorithm: str, op: str, cause: str) -> OffloadbenchError:
    return OffloadbenchError(
        f"The build fails the known-answer test of {algorithm} {op} under qemu-user "
        f"({cause}). Check the compiler's flags and the sysroot."
    )
