"""Keeps OpenSSL from some of the CPU's instructions, through its capability words."""

import re
from dataclasses import dataclass, replace

from offloadbench.errors import OffloadbenchError
from offloadbench.lab.agent import Agent, Skipped
from offloadbench.spec.cell import NOISA, NOSIMD, OPENSSL


def _bits(*numbers: int) -> int:
    return sum(1 << number for number in numbers)


@dataclass(frozen=True)
class Mask:
    what: str
    x86: tuple[int, int]
    arm: int


_CRYPTO = Mask(
    "crypto",
    # AES-NI, PCLMUL; then SHA-NI, VAES, VPCLMUL.
    (_bits(57, 33), _bits(29, 41, 42)),
    # AES, SHA-1, SHA-256, PMULL, SHA-512, SM3, SM4, SHA-3, and the tunings that imply them.
    _bits(2, 3, 4, 5, 6, 9, 10, 11, 12, 15, 16),
)
_VECTOR = Mask(
    "crypto or vector",
    # MMX, SSE, SSE2, SSSE3, XOP, AVX; then AVX2, and AVX-512's F, DQ, IFMA, BW and VL.
    (
        _CRYPTO.x86[0] | _bits(23, 25, 26, 41, 43, 60),
        _CRYPTO.x86[1] | _bits(5, 16, 17, 21, 30, 31),
    ),
    # NEON, SVE, SVE2.
    _CRYPTO.arm | _bits(0, 13, 14),
)
MASKS = {NOISA: _CRYPTO, NOSIMD: _VECTOR}


def _capabilities(agent: Agent, mask: Mask) -> tuple[list[int], bool]:
    """The words, and whether any of the mask's bits is among them."""
    settings = agent.call("info", {})["cpu_settings"]
    masked = mask.x86 if "ia32cap" in settings else (mask.arm,)
    words = [int(word, 16) for word in re.findall(r"0x[0-9a-f]+", settings)[: len(masked)]]
    return words, any(word & bits for word, bits in zip(words, masked, strict=False))


def limited_to(engine: str, agent: Agent) -> Agent:
    mask = MASKS[engine]
    words, has_any = _capabilities(agent, mask)
    if not has_any:
        raise Skipped(
            f"This CPU has no {mask.what} instructions to turn off. See {OPENSSL} instead."
        )
    if len(words) == len(mask.x86):
        variables = {"OPENSSL_ia32cap": ":".join(f"~{bits:#x}" for bits in mask.x86)}
    else:
        variables = {"OPENSSL_armcap": hex(words[0] & ~mask.arm)}
    limited = replace(agent, variables=variables)
    if _capabilities(limited, mask)[1]:
        raise OffloadbenchError(f"OpenSSL ignores {next(iter(variables))}. Remove {engine}.")
    return limited
