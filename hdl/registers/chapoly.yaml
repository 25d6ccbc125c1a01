doc: >-
  ChaCha20-Poly1305. A message is the steps DERIVE, ASSOCIATED, TEXT and LENGTHS, in that order.
  A request that ends within 16 bytes is padded with zeros for Poly1305.
id: 34
command:
  DECRYPT: {bit: 0, doc: The input of TEXT is the ciphertext.}
  STEP:
    bit: 1
    bits: 2
    values: {TEXT: 0, DERIVE: 1, ASSOCIATED: 2, LENGTHS: 3}
    doc: >-
      Only TEXT has output. DERIVE has no input; it makes the one-time key from the next block and
      clears ACCUMULATOR. LENGTHS takes 16 bytes and makes TAG.
registers:
  KEY: {offset: 0x00, words: 8, access: write, doc: The key.}
  IV: {offset: 0x20, words: 4, access: write, doc: "The next block's counter, then the nonce."}
  TAG: {offset: 0x30, words: 4, access: read, doc: The tag from the last LENGTHS.}
  ACCUMULATOR:
    offset: 0x40
    words: 5
    access: read-write
    doc: Poly1305's running value, as ten 16-bit limbs that are 13 bits apart.
