"""Modular exponentiation. The key is the modulus and then the exponent, and a block is a base."""

from offloadbench.kinds.algorithms.algorithm import Algorithm, Message, Shape


def exponentiation_cost(bits: int) -> float:
    """A guess at its time, as the number of bytes that a cipher takes as long for."""
    return 300_000 * (bits / 1024) ** 3


class Modexp(Algorithm):
    def begin(self, key: bytes, iv: bytes, decrypt: bool) -> Message:
        size = self.block_bytes
        modulus, exponent = int.from_bytes(key[:size]), int.from_bytes(key[size:])

        def update(bases: bytes) -> bytes:
            numbers = (int.from_bytes(bases[at : at + size]) for at in range(0, len(bases), size))
            return b"".join(pow(number, exponent, modulus).to_bytes(size) for number in numbers)

        return Message(update)

    @property
    def cost(self) -> float:
        return exponentiation_cost(8 * self.block_bytes) / self.block_bytes

    def key_problem(self, key: bytes) -> str | None:
        is_odd = key[self.block_bytes - 1] % 2
        return None if is_odd else "the modulus is even. Give an odd modulus, then the exponent."

    def as_key(self, random_bytes: bytes) -> bytes:
        """An odd modulus and an exponent, both of full length."""
        key = bytearray(random_bytes)
        key[0] |= 0x80
        key[self.block_bytes - 1] |= 1
        key[self.block_bytes] |= 0x80
        return bytes(key)

    def as_input(self, random_bytes: bytes) -> bytes:
        """Each base must be below the modulus."""
        bases = bytearray(random_bytes)
        for start in range(0, len(bases), self.block_bytes):
            bases[start] &= 0x7F
        return bytes(bases)


MEMBERS = [
    Modexp(
        *(f"modexp-{bits}", "bare exponentiation", Shape.OPERATION, bits // 8, None, bits // 4),
        whole_blocks=True,
        driver_name="ACCEL_MODEXP",
    )
    for bits in (1024, 2048, 4096)
]
