doc: AES in ECB, CBC, CTR and GCM modes.
id: 2
constants:
  BODY_LENGTHS: 4
  BODY_IV: 16
  BODY_ASSOCIATED: 32
command:
  MODE: {bit: 0, bits: 2, values: {ECB: 0, CBC: 1, CTR: 2, GCM: 3}, doc: The mode.}
  DECRYPT: {bit: 2, doc: Decrypt.}
  KEY_SIZE: {bit: 3, bits: 2, values: {"128": 0, "192": 1, "256": 2}, doc: The key's bits.}
  STEP:
    bit: 5
    bits: 2
    values: {DATA: 0, KEY: 1, ASSOCIATED: 2, LENGTHS: 3}
    doc: >-
      Only `DATA` has output. `KEY` expands the key for this mode and direction, and in GCM takes
      a block of zeros, from which it makes the hash key. `ASSOCIATED` and `LENGTHS` take GCM's
      associated data and its closing block. [A descriptor's steps](hardware.md#the-rings) differ.
  KEY_SLOT: {bit: 8, bits: 4, doc: "Which of the expanded keys is used, or replaced by the step `KEY`."}
features:
  KEY_128: {bit: 0, doc: Takes 128-bit keys.}
  KEY_192: {bit: 1, doc: Takes 192-bit keys.}
  KEY_256: {bit: 2, doc: Takes 256-bit keys.}
  ENCRYPT: {bit: 3, doc: "Has the forward cipher, which CTR and GCM use in both directions."}
  DECRYPT: {bit: 4, doc: "Has the inverse cipher, to decrypt ECB and CBC."}
  GCM: {bit: 5, doc: Has GHASH.}
  KEY_SLOTS: {bit: 8, bits: 5, doc: "The keys that it holds, if it takes packets from the rings. Else zero."}
registers:
  KEY: {offset: 0x00, words: 8, access: write, doc: The key. A shorter one takes the first words.}
  IV: {offset: 0x20, words: 4, access: read-write, doc: The chaining value or the next counter.}
  HASH: {offset: 0x30, words: 4, access: read-write, doc: GHASH of the message so far.}
  TAG: {offset: 0x40, words: 4, access: read, doc: "GCM's tag, after the step `LENGTHS`."}
