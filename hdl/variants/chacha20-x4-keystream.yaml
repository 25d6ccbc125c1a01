description: ChaCha20 on four instances. The CPU does the final addition and the XOR.
clock_mhz: 90
engines:
  chacha20_engine: {Instances: 4, KeystreamOnly: 1}
algorithms:
  chacha20: {encrypt: 5, decrypt: 5}
