"""AES in the modes ECB, CBC, CTR and GCM."""

from collections.abc import Iterator
from dataclasses import replace

from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from offloadbench.kinds.algorithms.algorithm import (
    BOTH_WAYS,
    TAG_BYTES,
    Algorithm,
    Message,
    Shape,
    Vector,
)

# NIST SP 800-38A, appendix F: the key, and the first block of output in ECB, CBC and CTR.
# Then the output of test case 2, 8 or 14 in McGrew and Viega's GCM specification.
_KNOWN_ANSWERS = {
    128: (
        "2b7e151628aed2a6abf7158809cf4f3c",
        "3ad77bb40d7a3660a89ecaf32466ef97",
        "7649abac8119b246cee98e9b12e9197d",
        "874d6191b620e3261bef6864990db6ce",
        "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf",
    ),
    192: (
        "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
        "bd334f1d6e45f25ff712a214571fa5cc",
        "4f021db243bc633d7178183a9fa071e8",
        "1abc932417521ca24f2b0459fe7e6e0b",
        "98e7247c07f0fe411c267e4384b0f6002ff58d80033927ab8ef4d4587514f0fb",
    ),
    256: (
        "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4",
        "f3eed1bdb5d2a03c064b5a7e3db181f8",
        "f58c4c04d6e5f1ba779eabfb5f7bfbd6",
        "601ec313775789a5b7a7f504bbf3d228",
        "cea7403d4d606b6e074ec5d3baf39d18d0d1c8a799996bf0265b98b5d48ab919",
    ),
}
_PLAINTEXT = "6bc1bee22e409f96e93d7e117393172a"


class Aes(Algorithm):
    def begin(self, key: bytes, iv: bytes, decrypt: bool) -> Message:
        mode = getattr(modes, self.name.rpartition("-")[2].upper())
        cipher = Cipher(algorithms.AES(key), mode(iv) if iv else mode())
        if self.shape is Shape.CIPHER:
            return Message((cipher.decryptor() if decrypt else cipher.encryptor()).update)
        # Counter mode is its own inverse, so sealing the plaintext again finds the input's tag.
        opener, sealer = cipher.encryptor(), cipher.encryptor()

        def update(data: bytes) -> bytes:
            if not decrypt:
                return bytes(sealer.update(data))
            plain = bytes(opener.update(data))
            sealer.update(plain)
            return plain

        return Message(update, lambda: sealer.finalize() + sealer.tag)

    def seal(self, key: bytes, iv: bytes, associated: bytes, text: bytes) -> bytes:
        if self.shape is Shape.AEAD:
            return aead.AESGCM(key).encrypt(iv, text, associated)
        return super().seal(key, iv, associated, text)


def _modes(bits: int) -> Iterator[Algorithm]:
    key, ecb, cbc, ctr, gcm = _KNOWN_ANSWERS[bits]

    def aes(mode: str, cryptodev_number: int, answer: Vector) -> Algorithm:
        return Aes(
            *(
                f"aes-{bits}-{mode}",
                "AES",
                Shape.CIPHER,
                16,
                answer,
                bits // 8,
                len(answer.iv) // 2,
            ),
            linux_name=f"{mode}(aes)",
            cryptodev_number=cryptodev_number,
            driver_name=f"ACCEL_AES_{mode.upper()}",
            in_our_module=True,
            ring_engine="aes_engine",
        )

    each = aes("ecb", 23, Vector(_PLAINTEXT, ecb, key))
    yield replace(each, whole_blocks=True, parallel_ops=BOTH_WAYS)
    each = aes("cbc", 11, Vector(_PLAINTEXT, cbc, key, bytes(range(16)).hex()))
    yield replace(each, whole_blocks=True, chaining="CBC", parallel_ops=("decrypt",))
    each = aes("ctr", 21, Vector(_PLAINTEXT, ctr, key, bytes(range(0xF0, 0x100)).hex()))
    yield replace(each, chaining="BIG_ENDIAN_128", parallel_ops=BOTH_WAYS)
    each = aes("gcm", 50, Vector("00" * 16, gcm, "00" * (bits // 8), "00" * 12))
    yield replace(each, shape=Shape.AEAD, result_bytes=TAG_BYTES)


MEMBERS = [algorithm for bits in _KNOWN_ANSWERS for algorithm in _modes(bits)]
