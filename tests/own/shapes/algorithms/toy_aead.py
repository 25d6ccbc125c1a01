from toys import words_mixed


def encrypt(key, iv, associated, text):
    sealed = bytes(b ^ key[i % 4] ^ iv[i % 4] for i, b in enumerate(text))
    words = [iv, associated + bytes(-len(associated) % 4), text + bytes(-len(text) % 4)]
    return sealed + words_mixed(b"".join([*words, len(text).to_bytes(4)])).to_bytes(4)
