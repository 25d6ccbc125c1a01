"""Keys from a password, and the header that keeps the salt, as `openssl enc -pbkdf2` has them."""

import codecs
import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms.algorithm import Algorithm

MAGIC = b"Salted__"
SALT_BYTES = 8
DEFAULT_ITERATIONS = 10_000
MAX_ITERATIONS = 2**31 - 1
# OpenSSL would cut a longer one short.
MAX_BYTES = 1023
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True)
class Password:
    text: bytes = field(repr=False)
    iterations: int

    @classmethod
    def read(cls, source: str, iterations: int | None) -> "Password":
        """No message quotes `source`, which may be the password itself."""
        kind, _, rest = source.partition(":")
        if kind == "pass":
            text = os.fsencode(rest)
        elif kind == "env":
            text = os.fsencode(os.environ.get(rest, ""))
        elif kind == "file":
            text = _first_line(Path(rest).expanduser())
        else:
            raise BadInput("--pass: say where the password is: pass:TEXT, env:NAME or file:PATH.")
        if not 0 < len(text) <= MAX_BYTES:
            raise BadInput(
                f"--pass: the password is missing or too long. Use 1 to {MAX_BYTES} bytes."
            )
        if iterations is not None and not 0 < iterations <= MAX_ITERATIONS:
            raise BadInput(f"--iter cannot be {iterations}. Use 1 to {MAX_ITERATIONS}.")
        return cls(text, iterations or DEFAULT_ITERATIONS)

    def derive(self, salt: bytes, algorithm: Algorithm) -> tuple[str, str]:
        """The key and the IV, in hexadecimal."""
        length = algorithm.key_bytes + algorithm.iv_bytes
        derived = hashlib.pbkdf2_hmac("sha256", self.text, salt, self.iterations, length)
        return derived[: algorithm.key_bytes].hex(), derived[algorithm.key_bytes :].hex()


def _first_line(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            line = stream.readline(MAX_BYTES + 1).removesuffix(b"\n")
    except OSError as error:
        raise BadInput(f"--pass: {file}: {error.strerror}. Check the path.") from None
    # OpenSSL on Linux takes the first two as part of the password, and stops at the third.
    if line.startswith(_BYTE_ORDER_MARKS) or line.endswith(b"\r") or b"\0" in line:
        raise BadInput(
            f"--pass: {file} has a byte-order mark, a CRLF line end or a NUL, so programs would "
            "disagree on the password. Save it as UTF-8 with LF, or use env:NAME."
        )
    return line


def write_salt(stream: IO[bytes]) -> bytes:
    salt = os.urandom(SALT_BYTES)
    stream.write(MAGIC + salt)
    stream.flush()
    return salt


def read_salt(stream: IO[bytes], source: Path) -> bytes:
    """Unbuffered, since another process reads the rest."""
    header, length = b"", len(MAGIC) + SALT_BYTES
    while len(header) < length and (more := os.read(stream.fileno(), length - len(header))):
        header += more
    if len(header) < length or not header.startswith(MAGIC):
        raise BadInput(
            f"{source} does not begin with `Salted__` and a salt. If it is Base64, decode it; "
            "if it was not made with a password, use --key and --iv."
        )
    return header[len(MAGIC) :]
