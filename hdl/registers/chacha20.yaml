doc: ChaCha20. Each request starts at a new block, and uses up a block that it ends within.
id: 33
features:
  KEYSTREAM_ONLY:
    bit: 0
    doc: Takes no input, and delivers each block as it is before the final addition.
registers:
  KEY: {offset: 0x00, words: 8, access: write, doc: The key.}
  IV:
    offset: 0x20
    words: 4
    access: write
    doc: Words 12 to 15 of the next block. The first two count blocks, as one 64-bit number.
