description: ChaCha20 on two instances. The CPU does the final addition and the XOR.
clock_mhz: 95
engines:
  chacha20_engine: {Instances: 2, KeystreamOnly: 1}
algorithms:
  chacha20: {encrypt: 10, decrypt: 10}
