kind: digest
block_bytes: 64
result_bytes: 6
reference: toy_digest.py
known_answers: {input: 6f66666c6f616421, output: 0b8c6bd60001}
