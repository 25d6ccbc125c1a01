kind: cipher
block_bytes: 8
key_bytes: 8
whole_blocks: true
reference: toy_block.py
known_answers: {key: a1b2c3d41f2e3d4c, input: 6f66666c6f616421, output: c3386975fda375ec}
