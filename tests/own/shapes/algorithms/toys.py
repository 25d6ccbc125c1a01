"""Algorithms that protect nothing, and that a few lines of RTL can compute."""


def stream(key, iv, text):
    return bytes(b ^ key[i % 4] ^ iv[i % 4] ^ i % 251 for i, b in enumerate(text))


def words_mixed(data, state=0):
    for at in range(0, len(data), 4):
        state = ((state << 5 | state >> 27) + int.from_bytes(data[at : at + 4])) % 2**32
    return state
