description: ChaCha20 on two instances, all in hardware.
clock_mhz: 95
engines:
  chacha20_engine: {Instances: 2}
algorithms:
  chacha20: {encrypt: 10, decrypt: 10}
