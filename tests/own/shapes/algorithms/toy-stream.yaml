kind: cipher
block_bytes: 1
key_bytes: 4
iv_bytes: 4
c: toy_stream.c
reference: toy_stream.py
known_answers: {key: a1b2c3d4, iv: 1f2e3d4c, input: 6f66666c6f616421, output: d1fb9af7d5f89cbe}
