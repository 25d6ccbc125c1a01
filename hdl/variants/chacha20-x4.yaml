description: ChaCha20 on four instances, all in hardware.
clock_mhz: 85
engines:
  chacha20_engine: {Instances: 4}
algorithms:
  chacha20: {encrypt: 5, decrypt: 5}
