doc: >-
  Modular exponentiation. Bases and results are big-endian on the streams, and the numbers in
  registers are little-endian. All have DIGITS digits of 16 bits.
id: 35
features:
  MAX_BYTES: {bit: 0, bits: 10, doc: The longest modulus.}
  STAGES: {bit: 16, bits: 8, doc: The digits that one pass of the multiplier uses.}
registers:
  DIGITS: {offset: 0x000, access: write, doc: "The length of the numbers, a multiple of 8."}
  INVERSE: {offset: 0x004, access: write, doc: "-1 / MODULUS, modulo 2^16."}
  MODULUS: {offset: 0x200, words: 128, access: write, doc: An odd number.}
  EXPONENT: {offset: 0x400, words: 128, access: write, doc: Any number.}
  R_SQUARED:
    offset: 0x600
    words: 128
    access: write
    doc: 2^(32 d) modulo MODULUS, where d is the least multiple of STAGES above DIGITS.
