title: What does offload free and cost in a gateway on a Zedboard?
forecast: zedboard
matrix:
  # ESP with 32-bit sequence numbers has 8 bytes of associated data, and a tunnel two keys.
  - workload: packets
    target: zedboard
    engine: [openssl, aes-gcm]
    algorithm: aes-128-gcm
    size: [imix, 1400]
    aad: 8
    keys: 2
    load: [saturating, 100 Mbit/s, 1 Gbit/s]
    batch: [1, 8, 32]
    port: [hp, acp]
    completion: [interrupt, polling]
