title: Nightly regression
budget: 5 s
# The most important entries come first: a night that runs out of time leaves the last undone.
matrix:
  - workload: sink
    engine: [openssl, aes-pipelined, aes-iterative]
    algorithm: aes-256-ctr
    size: [1 KiB, 64 KiB]

  - workload: file
    engine: [passthrough, openssl, aes-pipelined]
    algorithm: aes-256-ctr
    size: 16 MiB
    folder: tmpfs

  - workload: latency
    engine: [openssl, aes-pipelined]
    algorithm: aes-256-ctr
    size: 16 B

  - workload: connection-rate
    algorithm: [ecdhe-rsa-2048, dhe-rsa-2048, ecdhe-ecdsa-p256]

  - {workload: sink, engine: [openssl, aes-gcm], algorithm: aes-256-gcm, size: 64 KiB}
  - {workload: sink, engine: [openssl, chacha20-x1], algorithm: chacha20, size: 64 KiB}
  - workload: sink
    engine: [openssl, chacha20-poly1305]
    algorithm: chacha20-poly1305
    size: 64 KiB
  - {workload: sink, engine: [openssl, sha1-dma], algorithm: sha1, size: 64 KiB}
  - {workload: sink, engine: [openssl, sha256], algorithm: sha256, size: 64 KiB}
  - {workload: latency, engine: [openssl, modexp], algorithm: modexp-1024, size: 128 B}

# These take minutes, and then nothing until their sources change. Each unrolled AES takes far longer.
synthesis: [aes-iterative, chacha20, sha1, sha256]
