"""The standards' test vectors, for a build that is about to leave for another machine."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace

from offloadbench.errors import OffloadbenchError
from offloadbench.spec.algorithms import ALGORITHMS


@dataclass(frozen=True)
class Vector:
    """In hexadecimal. The output begins with `output`, which leaves out any padding."""

    algorithm: str
    input: str
    output: str
    key: str = ""
    iv: str = ""
    associated: str = ""


def _nist_modes(bits: int, key: str, ecb: str, cbc: str, ctr: str) -> Iterator[Vector]:
    first_block = Vector(f"aes-{bits}-ecb", "6bc1bee22e409f96e93d7e117393172a", ecb, key)
    yield first_block
    yield replace(first_block, algorithm=f"aes-{bits}-cbc", output=cbc, iv=bytes(range(16)).hex())
    counter = bytes(range(0xF0, 0x100)).hex()
    yield replace(first_block, algorithm=f"aes-{bits}-ctr", output=ctr, iv=counter)


def _gcm(bits: int, output: str) -> Vector:
    return Vector(f"aes-{bits}-gcm", "00" * 16, output, "00" * (bits // 8), "00" * 12)


VECTORS = [
    # NIST SP 800-38A, appendix F
    *_nist_modes(
        128,
        "2b7e151628aed2a6abf7158809cf4f3c",
        "3ad77bb40d7a3660a89ecaf32466ef97",
        "7649abac8119b246cee98e9b12e9197d",
        "874d6191b620e3261bef6864990db6ce",
    ),
    *_nist_modes(
        192,
        "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
        "bd334f1d6e45f25ff712a214571fa5cc",
        "4f021db243bc633d7178183a9fa071e8",
        "1abc932417521ca24f2b0459fe7e6e0b",
    ),
    *_nist_modes(
        256,
        "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4",
        "f3eed1bdb5d2a03c064b5a7e3db181f8",
        "f58c4c04d6e5f1ba779eabfb5f7bfbd6",
        "601ec313775789a5b7a7f504bbf3d228",
    ),
    # McGrew and Viega's GCM specification, test cases 2, 8 and 14
    _gcm(128, "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf"),
    _gcm(192, "98e7247c07f0fe411c267e4384b0f6002ff58d80033927ab8ef4d4587514f0fb"),
    _gcm(256, "cea7403d4d606b6e074ec5d3baf39d18d0d1c8a799996bf0265b98b5d48ab919"),
    # RFC 8439, sections A.1 and 2.8.2
    Vector("chacha20", "00" * 16, "76b8e0ada0f13d90405d6ae55386bd28", "00" * 32, "00" * 16),
    Vector(
        "chacha20-poly1305",
        (
            b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the "
            b"future, sunscreen would be it."
        ).hex(),
        "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d63dbea45e8ca9671282fafb69"
        "da92728b1a71de0a9e060b2905d6a5b67ecd3b3692ddbd7f2d778b8c9803aee328091b58fab324e4fad67594"
        "5585808b4831d7bc3ff4def08e4b7a9de576d26586cec64b61161ae10b594f09e26a7e902ecbd0600691",
        bytes(range(0x80, 0xA0)).hex(),
        "070000004041424344454647",
        "50515253c0c1c2c3c4c5c6c7",
    ),
    # FIPS 180-4's examples, and RFC 4231, test case 1
    Vector("sha1", b"abc".hex(), "a9993e364706816aba3e25717850c26c9cd0d89d"),
    Vector(
        "sha256", b"abc".hex(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    ),
    Vector(
        "hmac-sha256",
        b"Hi There".hex(),
        "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
        "0b" * 20,
    ),
]


def check_known_answers(agent: list[str]) -> None:
    """Every vector must come out right, and every cipher's must decrypt again."""

    def crypt(vector: Vector, op: str, data: bytes) -> bytes:
        options = [f"{name}={getattr(vector, name)}" for name in ("key", "iv", "associated")]
        options += ["deadline=60", "engine=openssl", f"algorithm={vector.algorithm}", f"op={op}"]
        done = subprocess.run([*agent, "crypt", *options], input=data, capture_output=True)
        if done.returncode:
            raise _failure(vector, op, done.stderr.decode(errors="replace").strip())
        return done.stdout

    for vector in VECTORS:
        plain, ops = bytes.fromhex(vector.input), ALGORITHMS[vector.algorithm].ops
        output = crypt(vector, ops[0], plain)
        if not output.hex().startswith(vector.output):
            raise _failure(vector, ops[0], "wrong output")
        if "decrypt" in ops and crypt(vector, "decrypt", output) != plain:
            raise _failure(vector, "decrypt", "wrong output")


def _failure(vector: Vector, op: str, cause: str) -> OffloadbenchError:
    return OffloadbenchError(
        f"The build fails the known-answer test of {vector.algorithm} {op} under qemu-user "
        f"({cause}). Check the compiler's flags and the sysroot."
    )
