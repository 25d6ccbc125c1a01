description: ChaCha20 on one instance. The CPU does the final addition and the XOR.
clock_mhz: 95
engines:
  chacha20_engine: {Instances: 1, KeystreamOnly: 1}
algorithms:
  chacha20: {encrypt: 20, decrypt: 20}
