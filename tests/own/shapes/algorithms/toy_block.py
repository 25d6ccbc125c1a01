def encrypt(key, iv, text):
    def block(number):
        signed = number - (number >> 63 << 64)
        mask = [signed >> 3, 0x0123456789ABCDEF, ~0, ~0][key[-1] % 4]
        return ((number ^ int.from_bytes(key) ^ mask) + 3) % 2**64

    blocks = (int.from_bytes(text[at : at + 8]) for at in range(0, len(text), 8))
    return b"".join(block(each).to_bytes(8) for each in blocks)
