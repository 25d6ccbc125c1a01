"""Reads known answers in the `Name = hex` form of NIST's CAVP and of its competitions."""

import re
from pathlib import Path

from offloadbench.documents.document import Typed
from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms.algorithm import Vector
from offloadbench.names import fold, quoted

MAX_BYTES = 8 * 2**20
_FIELDS = {
    "key": "key",
    **dict.fromkeys(["iv", "nonce"], "iv"),
    **dict.fromkeys(["ad", "aad", "adata"], "associated"),
    **dict.fromkeys(["pt", "plaintext", "payload", "msg"], "input"),
    **dict.fromkeys(["ct", "ciphertext", "md", "mac"], "output"),
    "tag": "tag",
}


def hex_digits(given: object) -> str:
    """Spaces, colons and 0x are how bytes get pasted."""
    digits = re.sub(r"0x|[\s:]", "", fold(given.text if isinstance(given, Typed) else given))
    if not re.fullmatch(r"([0-9a-f]{2})*", digits):
        raise ValueError(f"{quoted(given)} is not whole bytes in hexadecimal. Correct it.")
    return digits


def read_vectors(file: Path) -> list[Vector]:
    """Leaves out forgeries, and messages that end within a byte."""
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file}: the file is over the limit of 8 MiB. Keep a part of it.")
    records: list[dict[str, str]] = [{}]
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, start=1):
        name, _, value = map(fold, line.partition("="))
        field = _FIELDS.get(name, name)
        if not name or field in records[-1]:
            records.append({})
        try:
            records[-1][field] = hex_digits(value) if name in _FIELDS else value
        except ValueError as error:
            raise BadInput(f"{file}, line {number}: {error}") from None
    return [vector for record in records if (vector := _vector(record))]


def _vector(record: dict[str, str]) -> Vector | None:
    is_forged = "fail" in record or record.get("testpassed") == "false"
    # A digest's empty message is given as one byte, with a length of no bits.
    bits = int(record["len"]) if record.get("len", "").isdecimal() else None
    if "output" not in record or "input" not in record or is_forged or (bits or 0) % 8:
        return None
    text = record["input"] if bits is None else record["input"][: bits // 4]
    rest = (record.get(field, "") for field in ("key", "iv", "associated"))
    return Vector(text, record["output"] + record.get("tag", ""), *rest)
