"""ChaCha20, alone and with Poly1305. The known answers are RFC 8439's, sections A.1 and 2.8.2."""

import struct

from cryptography.hazmat.primitives import poly1305
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms

from offloadbench.kinds.algorithms.algorithm import (
    BOTH_WAYS,
    TAG_BYTES,
    Algorithm,
    Message,
    Shape,
    Vector,
)


class ChaCha20(Algorithm):
    def begin(self, key: bytes, iv: bytes, decrypt: bool) -> Message:
        return Message(Cipher(algorithms.ChaCha20(key, iv), None).encryptor().update)

    def seal(self, key: bytes, iv: bytes, associated: bytes, text: bytes) -> bytes:
        """The counter carries into the next word, as OpenSSL's does. The library refuses that."""
        counter = int.from_bytes(iv[:8], "little")
        blocks = 2**32 - counter % 2**32
        carried = ((counter + blocks) % 2**64).to_bytes(8, "little") + iv[8:]
        parts = (iv, text[: 64 * blocks]), (carried, text[64 * blocks :])
        return b"".join(self.begin(key, start, False).update(part) for start, part in parts)


class ChaCha20Poly1305(ChaCha20):
    def begin(self, key: bytes, iv: bytes, decrypt: bool) -> Message:
        """RFC 8439, section 2.8. The library's own AEAD takes only a whole message."""
        stream = super().begin(key, bytes(4) + iv, decrypt)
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

    def seal(self, key: bytes, iv: bytes, associated: bytes, text: bytes) -> bytes:
        return aead.ChaCha20Poly1305(key).encrypt(iv, text, associated)


_KEYSTREAM = Vector("00" * 16, "76b8e0ada0f13d90405d6ae55386bd28", "00" * 32, "00" * 16)
_SUNSCREEN = Vector(
    b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the "
    b"future, sunscreen would be it.".hex(),
    "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d63dbea45e8ca9671282fafb69"
    "da92728b1a71de0a9e060b2905d6a5b67ecd3b3692ddbd7f2d778b8c9803aee328091b58fab324e4fad67594"
    "5585808b4831d7bc3ff4def08e4b7a9de576d26586cec64b61161ae10b594f09e26a7e902ecbd0600691",
    *(bytes(range(0x80, 0xA0)).hex(), "070000004041424344454647", "50515253c0c1c2c3c4c5c6c7"),
)
MEMBERS = [
    ChaCha20(
        *("chacha20", "ChaCha20", Shape.CIPHER, 64, _KEYSTREAM, 32, 16),
        chaining="LITTLE_ENDIAN_64",
        parallel_ops=BOTH_WAYS,
        linux_name="chacha20",
        driver_name="ACCEL_CHACHA20",
    ),
    ChaCha20Poly1305(
        *("chacha20-poly1305", "ChaCha20", Shape.AEAD, 64, _SUNSCREEN, 32, 12, TAG_BYTES),
        linux_name="rfc7539(chacha20,poly1305)",
        driver_name="ACCEL_CHACHA20_POLY1305",
    ),
]
