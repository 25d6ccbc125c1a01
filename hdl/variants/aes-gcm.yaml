description: AES-GCM on the unrolled forward cipher, with a GHASH that keeps up with a 64-bit bus.
clock_mhz: 95
parameters: {Rings: 1}
engines:
  aes_engine: {Pipelined: 1, Decrypt: 0, GhashBits: 64, KeySlots: 16}
algorithms:
  aes-128-gcm: {encrypt: 2, decrypt: 2}
  aes-192-gcm: {encrypt: 2, decrypt: 2}
  aes-256-gcm: {encrypt: 2, decrypt: 2}
