description: SHA-256 and HMAC-SHA-256 with one round a cycle.
clock_mhz: 100
engines:
  sha_engine: {DigestBits: 256}
algorithms:
  sha256: {digest: 65}
  hmac-sha256: {digest: 65}
