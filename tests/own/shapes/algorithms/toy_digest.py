from toys import words_mixed


def digest(text):
    padded = text + b"\x80" + bytes((55 - len(text)) % 64) + (8 * len(text)).to_bytes(8)
    return words_mixed(padded).to_bytes(4) + (len(padded) // 64 % 2**16).to_bytes(2)
