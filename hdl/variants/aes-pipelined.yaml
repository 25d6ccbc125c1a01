description: AES with every round unrolled, one block a cycle except in CBC encryption.
clock_mhz: 85
parameters: {Rings: 1}
engines:
  aes_engine: {Pipelined: 1, KeySlots: 16}
algorithms:
  aes-128-ecb: {encrypt: 1, decrypt: 1}
  aes-128-cbc: {encrypt: 23, decrypt: 1}
  aes-128-ctr: {encrypt: 1, decrypt: 1}
  aes-192-ecb: {encrypt: 1, decrypt: 1}
  aes-192-cbc: {encrypt: 27, decrypt: 1}
  aes-192-ctr: {encrypt: 1, decrypt: 1}
  aes-256-ecb: {encrypt: 1, decrypt: 1}
  aes-256-cbc: {encrypt: 31, decrypt: 1}
  aes-256-ctr: {encrypt: 1, decrypt: 1}
