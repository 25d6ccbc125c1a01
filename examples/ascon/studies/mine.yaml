title: Does my Ascon core pay?
budget: 2 s
matrix:
  - workload: sink
    engine: [own-c, ascon]
    algorithm: ascon-aead128
    size: 16 KiB
