"""What the output must be, computed on the controller with `cryptography`."""

import hashlib
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from cryptography.hazmat.primitives import hashes, hmac, padding, poly1305
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from offloadbench.spec.algorithms import ALGORITHMS, Algorithm

BLOCK_BYTES = 2**20


def generated(size: int) -> Iterator[bytes]:
    """The agent's data: SplitMix64 (Steele, Lea and Flood, 2014) from seed zero."""
    for start in range(0, size, BLOCK_BYTES):
        length = min(BLOCK_BYTES, size - start)
        words = np.arange(start // 8 + 1, (start + length + 7) // 8 + 1, dtype="<u8")
        words *= 0x9E3779B97F4A7C15
        words = (words ^ words >> 30) * 0xBF58476D1CE4E5B9
        words = (words ^ words >> 27) * 0x94D049BB133111EB
        yield (words ^ words >> 31).tobytes()[:length]


def sha256(blocks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()


@dataclass(frozen=True)
class Message:
    update: Callable[[bytes], bytes]
    # Returns the digest or tag, if there is one.
    finish: Callable[[], bytes] = bytes


@dataclass(frozen=True)
class Keyed:
    """An algorithm with the key that every measurement uses. It protects nothing."""

    algorithm: Algorithm
    key: bytes
    iv: bytes

    @classmethod
    def named(cls, name: str) -> "Keyed":
        algorithm = ALGORITHMS[name]
        material = hashlib.shake_256(name.encode()).digest(algorithm.key_bytes + algorithm.iv_bytes)
        key, iv = bytearray(material[: algorithm.key_bytes]), material[algorithm.key_bytes :]
        if algorithm.kind == "modexp":
            # An odd modulus and an exponent, both of full length.
            key[0] |= 0x80
            key[algorithm.block_bytes - 1] |= 1
            key[algorithm.block_bytes] |= 0x80
        return cls(algorithm, bytes(key), iv)

    @property
    def options(self) -> dict[str, object]:
        return {"algorithm": self.algorithm.name, "key": self.key.hex(), "iv": self.iv.hex()}

    def begin(self, op: str) -> Message:
        """When decrypting an AEAD, `finish` gives the tag that the input must come with."""
        name, decrypt = self.algorithm.name, op == "decrypt"
        if self.algorithm.kind == "digest":
            return self._digest()
        if self.algorithm.kind == "modexp":
            return Message(self._exponentiate)
        if name == "chacha20-poly1305":
            return self._chacha20_poly1305(decrypt)
        if name.endswith("gcm"):
            return self._gcm(decrypt)
        if name == "chacha20":
            return self._chacha20(self.iv)
        mode = name.rpartition("-")[2]
        chaining = modes.ECB() if mode == "ecb" else getattr(modes, mode.upper())(self.iv)
        cipher = Cipher(algorithms.AES(self.key), chaining)
        return Message((cipher.decryptor() if decrypt else cipher.encryptor()).update)

    def file(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """A whole file, encrypted or digested: with its padding, tag or digest."""
        message = self.begin(self.algorithm.ops[0])
        padder = padding.PKCS7(128).padder() if self.algorithm.whole_blocks else None
        for block in blocks:
            yield message.update(padder.update(block) if padder else block)
        yield message.update(padder.finalize()) if padder else message.finish()

    def _digest(self) -> Message:
        function = hashes.SHA1() if self.algorithm.name == "sha1" else hashes.SHA256()
        state = hmac.HMAC(self.key, function) if self.key else hashes.Hash(function)

        def update(data: bytes) -> bytes:
            state.update(data)
            return b""

        return Message(update, state.finalize)

    def _exponentiate(self, bases: bytes) -> bytes:
        size = self.algorithm.block_bytes
        modulus, exponent = int.from_bytes(self.key[:size]), int.from_bytes(self.key[size:])
        numbers = (int.from_bytes(bases[at : at + size]) for at in range(0, len(bases), size))
        return b"".join(pow(number, exponent, modulus).to_bytes(size) for number in numbers)

    def _chacha20(self, iv: bytes) -> Message:
        return Message(Cipher(algorithms.ChaCha20(self.key, iv), None).encryptor().update)

    def _gcm(self, decrypt: bool) -> Message:
        cipher = Cipher(algorithms.AES(self.key), modes.GCM(self.iv))
        # Counter mode is its own inverse, so sealing the plaintext again finds the input's tag.
        opener, sealer = cipher.encryptor(), cipher.encryptor()

        def update(data: bytes) -> bytes:
            if not decrypt:
                return sealer.update(data)
            plain = opener.update(data)
            sealer.update(plain)
            return plain

        return Message(update, lambda: sealer.finalize() + sealer.tag)

    def _chacha20_poly1305(self, decrypt: bool) -> Message:
        """RFC 8439, section 2.8. The library's own takes only a whole message."""
        stream = self._chacha20(bytes(4) + self.iv)
        mac = poly1305.Poly1305(stream.update(bytes(64))[:32])
        length = 0

        def update(data: bytes) -> bytes:
            nonlocal length
            length += len(data)
            output = stream.update(data)
            mac.update(data if decrypt else output)
            return output

        def finish() -> bytes:
            mac.update(bytes(-length % 16) + struct.pack("<QQ", 0, length))
            return mac.finalize()

        return Message(update, finish)
