description: SHA-1 with one round a cycle, fed by DMA.
clock_mhz: 110
engines:
  sha_engine: {DigestBits: 160}
algorithms:
  sha1: {digest: 81}
