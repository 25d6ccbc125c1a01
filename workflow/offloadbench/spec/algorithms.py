"""The algorithms, under OpenSSL's names."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["cipher", "aead", "digest", "modexp"]


@dataclass(frozen=True)
class Algorithm:
    name: str
    kind: Kind
    block_bytes: int
    key_bytes: int = 0
    iv_bytes: int = 0
    whole_blocks: bool = False
    # The ops in which one chunk of a file does not depend on the output of the one before.
    parallel_ops: tuple[str, ...] = ()

    @property
    def ops(self) -> tuple[str, ...]:
        return {"digest": ("digest",), "modexp": ("exponentiate",)}.get(self.kind, _BOTH)


_BOTH = ("encrypt", "decrypt")


def _aes(bits: int) -> list[Algorithm]:
    key = bits // 8
    return [
        Algorithm(f"aes-{bits}-ecb", "cipher", 16, key, 0, True, _BOTH),
        Algorithm(f"aes-{bits}-cbc", "cipher", 16, key, 16, True, ("decrypt",)),
        Algorithm(f"aes-{bits}-ctr", "cipher", 16, key, 16, False, _BOTH),
        Algorithm(f"aes-{bits}-gcm", "aead", 16, key, 12),
    ]


ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in [
        *_aes(128),
        *_aes(192),
        *_aes(256),
        Algorithm("chacha20", "cipher", 64, 32, 16, False, _BOTH),
        Algorithm("chacha20-poly1305", "aead", 64, 32, 12),
        Algorithm("sha1", "digest", 64),
        Algorithm("sha256", "digest", 64),
        Algorithm("hmac-sha256", "digest", 64, 32),
        # The key is the modulus and then the exponent; a block is one base.
        *(
            Algorithm(f"modexp-{bits}", "modexp", bits // 8, bits // 4, 0, True)
            for bits in (1024, 2048, 4096)
        ),
    ]
}
