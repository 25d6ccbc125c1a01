kind: aead
block_bytes: 4
key_bytes: 4
iv_bytes: 4
result_bytes: 4
reference: toy_aead.py
known_answers: {key: a1b2c3d4, iv: 1f2e3d4c, associated: 0a, input: 6f66666c6f616421, output: d1fa98f4d1fd9ab95a8829d7}
