"""SHA-1, SHA-256 and HMAC. The known answers are FIPS 180-4's, and RFC 4231's test case 1."""

from cryptography.hazmat.primitives import hashes, hmac

from offloadbench.kinds.algorithms.algorithm import Algorithm, Message, Shape, Vector


class Sha(Algorithm):
    def begin(self, key: bytes, iv: bytes, decrypt: bool) -> Message:
        function = getattr(hashes, (self.hmac_digest or self.name).upper())()
        state = hmac.HMAC(key, function) if self.hmac_digest else hashes.Hash(function)

        def update(data: bytes) -> bytes:
            state.update(data)
            return b""

        return Message(update, state.finalize)


def _sha(name: str, cryptodev_number: int, message: bytes, digest: str, key: str = "") -> Sha:
    inner = name.removeprefix("hmac-") if key else None
    return Sha(
        *(name, "SHA", Shape.DIGEST, 64, Vector(message.hex(), digest, key), 32 if key else 0),
        result_bytes=len(digest) // 2,
        hmac_digest=inner,
        linux_name=f"hmac({inner})" if inner else name,
        cryptodev_number=cryptodev_number,
        driver_name=f"ACCEL_{name.upper().replace('-', '_')}",
        in_our_module=True,
    )


_HMAC = "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"
MEMBERS = [
    _sha("sha1", 14, b"abc", "a9993e364706816aba3e25717850c26c9cd0d89d"),
    _sha("sha256", 104, b"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
    _sha("hmac-sha256", 18, b"Hi There", _HMAC, key="0b" * 20),
]
