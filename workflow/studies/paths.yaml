title: Every path to the hardware
budget: 2.5 s
matrix:
  - workload: [sink, latency, file]
    engine: [openssl, kernel, suite]
    path: [direct, provider, afalg]
    algorithm: [aes-256-cbc, aes-256-gcm, hmac-sha256]
    size: 16 KiB
    folder: tmpfs

  - workload: connection-rate
    engine: [openssl, suite]
    algorithm: [ecdhe-rsa-2048, dhe-rsa-1024, dhe-rsa-2048]
