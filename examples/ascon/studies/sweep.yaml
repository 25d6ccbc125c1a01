title: Ascon with more rounds in a cycle
synthesis: ascon
matrix:
  - workload: sink
    engine: ascon
    algorithm: ascon-aead128
    size: 16 KiB
    parameters: {Rounds: [1, 2]}
    clock_mhz: [50, 75, 95]
