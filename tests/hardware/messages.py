"""Seeded messages for any algorithm, with their answers from `cryptography`."""

import random
from dataclasses import dataclass

from cryptography.hazmat.primitives import hashes, hmac
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from hardware.driver import TAG_BYTES
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.kinds.algorithms.algorithm import Shape
from offloadbench.spec.variant import load_variant, variant_names


def declared(kinds=("cipher", "aead", "digest")):
    """Every variant, algorithm and op in hdl/variants, of these kinds."""
    return [
        (variant, algorithm, op)
        for variant in variant_names()
        for algorithm, ops in load_variant(variant).algorithms.items()
        for op in ops
        if ALGORITHMS[algorithm].shape.value in kinds
    ]


@dataclass(frozen=True)
class Message:
    algorithm: str
    op: str
    key: bytes
    iv: bytes
    associated: bytes
    data: bytes
    output: bytes
    # The digest or tag.
    result: bytes

    def open(self, device):
        return device.session(self.algorithm, self.op, self.key)

    def begin(self, session):
        session.begin(self.iv, self.associated)

    def check_end(self, session, output):
        assert output == self.output
        if self.op == "decrypt" and self.result:
            session.finish(self.result)
        else:
            assert session.finish() == self.result

    def check(self, session, **how):
        self.begin(session)
        self.check_end(session, session.update(self.data, **how))


class Messages:
    """Makes messages under one key."""

    def __init__(self, algorithm, op, seed=0):
        self.algorithm, self.op = ALGORITHMS[algorithm], op
        self.random = random.Random(f"{algorithm} {op} {seed}")
        key = bytearray(self.random.randbytes(self.algorithm.key_bytes))
        if self.algorithm.shape is Shape.OPERATION:
            key[0] |= 0x80
            key[self.algorithm.block_bytes - 1] |= 1
        self.key = bytes(key)

    def open(self, device):
        return device.session(self.algorithm.name, self.op, self.key)

    def fit(self, length):
        """The next length up that the algorithm takes."""
        return length + -length % self.algorithm.block_bytes * self.algorithm.whole_blocks

    def make(self, length, iv=None):
        name, kind, draw = self.algorithm.name, self.algorithm.shape.value, self.random.randbytes
        iv = draw(self.algorithm.iv_bytes) if iv is None else iv
        associated = draw(self.random.choice([0, 5, 16, 70])) if kind == "aead" else b""
        text = draw(self.fit(length))
        if kind == "operation":
            size = self.algorithm.block_bytes
            text = b"".join(b"\0" + text[at + 1 : at + size] for at in range(0, len(text), size))
        output, result = answer(name, self.key, iv, associated, text)
        if self.op == "decrypt":
            text, output = output, text
        return Message(name, self.op, self.key, iv, associated, text, output, result)

    def cut(self, data, longest):
        """Pieces of random lengths, short ones and empty ones among them."""
        pieces = []
        while data:
            length = self.fit(self.random.randrange(self.random.choice([4, longest])))
            pieces.append(data[:length])
            data = data[length:]
        return pieces


def answer(name, key, iv, associated, text):
    kind = ALGORITHMS[name].shape.value
    if kind == "aead":
        sealer = aead.AESGCM(key) if name.endswith("gcm") else aead.ChaCha20Poly1305(key)
        sealed = sealer.encrypt(iv, text, associated)
        return sealed[:-TAG_BYTES], sealed[-TAG_BYTES:]
    if kind == "digest":
        function = hashes.SHA1() if name.endswith("sha1") else hashes.SHA256()
        state = hmac.HMAC(key, function) if key else hashes.Hash(function)
        state.update(text)
        return b"", state.finalize()
    if kind == "operation":
        size = len(key) // 2
        modulus, exponent = int.from_bytes(key[:size]), int.from_bytes(key[size:])
        bases = (int.from_bytes(text[at : at + size]) for at in range(0, len(text), size))
        return b"".join(pow(base, exponent, modulus).to_bytes(size) for base in bases), b""
    if name == "chacha20":
        return Cipher(algorithms.ChaCha20(key, iv), None).encryptor().update(text), b""
    mode = getattr(modes, name[-3:].upper())(*[iv] * bool(iv))
    return Cipher(algorithms.AES(key), mode).encryptor().update(text), b""
