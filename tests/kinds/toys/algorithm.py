"""BLAKE2b. Its digest is longer than that of any shipped algorithm."""

import hashlib

from offloadbench.kinds.algorithms.algorithm import Algorithm, Message, Shape


class Blake2b(Algorithm):
    def begin(self, key, iv, decrypt):
        state = hashlib.blake2b()
        return Message(lambda data: state.update(data) or b"", state.digest)


MEMBERS = [Blake2b("blake2b512", "BLAKE2", Shape.DIGEST, 128, None, result_bytes=64)]
