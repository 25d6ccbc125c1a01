"""Ascon-AEAD128, from NIST SP 800-232. It is written to be read, and not to be fast."""

WORD = 2**64 - 1
RATE = 16
START = 0x00001000808C0001
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))


def permute(state: int, rounds: int) -> int:
    """The state is one number of 320 bits, with byte 0 lowest."""
    x = [state >> 64 * i & WORD for i in range(5)]
    for number in range(12 - rounds, 12):
        x[2] ^= 0xF0 - 0x0F * number
        a, b, c, d, e = x[0] ^ x[4], x[1], x[2] ^ x[1], x[3], x[4] ^ x[3]
        a, b, c, d, e = a ^ ~b & c, b ^ ~c & d, c ^ ~d & e, d ^ ~e & a, e ^ ~a & b
        x = [a ^ e, b ^ a, c ^ WORD, d ^ c, e]
        for i, (first, second) in enumerate(ROTATIONS):
            twice = x[i] << 64 | x[i]
            x[i] = (x[i] ^ twice >> first ^ twice >> second) & WORD
    return sum(word << 64 * i for i, word in enumerate(x))


def padded_blocks(data: bytes) -> list[int]:
    data += b"\x01"
    return [int.from_bytes(data[at : at + RATE], "little") for at in range(0, len(data), RATE)]


def encrypt(key: bytes, iv: bytes, associated: bytes, text: bytes) -> bytes:
    k = int.from_bytes(key, "little")
    state = permute(START | k << 64 | int.from_bytes(iv, "little") << 192, 12) ^ k << 192
    for block in padded_blocks(associated) if associated else ():
        state = permute(state ^ block, 8)
    state ^= 1 << 319
    output = bytearray()
    for number, block in enumerate(padded_blocks(text)):
        state = (permute(state, 8) if number else state) ^ block
        output += state.to_bytes(40, "little")[:RATE]
    tag = permute(state ^ k << 128, 12) >> 192 ^ k
    return bytes(output[: len(text)]) + tag.to_bytes(16, "little")
