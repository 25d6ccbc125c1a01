description: ChaCha20 on one instance, all in hardware.
clock_mhz: 100
engines:
  chacha20_engine: {Instances: 1}
algorithms:
  chacha20: {encrypt: 20, decrypt: 20}
