description: For whole protocols. One iterative AES with a digit-serial GHASH, SHA-256 and modexp.
clock_mhz: 75
parameters: {Rings: 1}
engines:
  aes_engine: {GhashBits: 16, KeySlots: 4}
  sha_engine: {DigestBits: 256}
  modexp_engine: {}
algorithms:
  aes-128-ecb: {encrypt: 11, decrypt: 11}
  aes-128-cbc: {encrypt: 11, decrypt: 11}
  aes-128-ctr: {encrypt: 11, decrypt: 11}
  aes-128-gcm: {encrypt: 11, decrypt: 11}
  aes-192-ecb: {encrypt: 13, decrypt: 13}
  aes-192-cbc: {encrypt: 13, decrypt: 13}
  aes-192-ctr: {encrypt: 13, decrypt: 13}
  aes-192-gcm: {encrypt: 13, decrypt: 13}
  aes-256-ecb: {encrypt: 15, decrypt: 15}
  aes-256-cbc: {encrypt: 15, decrypt: 15}
  aes-256-ctr: {encrypt: 15, decrypt: 15}
  aes-256-gcm: {encrypt: 15, decrypt: 15}
  sha256: {digest: 65}
  hmac-sha256: {digest: 65}
  modexp-1024: {exponentiate: 534461}
  modexp-2048: {exponentiate: 2321746}
  modexp-4096: {exponentiate: 16550588}
