description: ChaCha20-Poly1305, with a multiplier that keeps pace with one ChaCha20 instance.
clock_mhz: 90
engines:
  chacha20_poly1305_engine: {}
algorithms:
  chacha20-poly1305: {encrypt: 20, decrypt: 20}
