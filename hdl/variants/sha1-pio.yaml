description: SHA-1 without a DMA. The CPU writes each block to registers and polls.
clock_mhz: 110
parameters: {Dma: 0}
engines:
  sha_engine: {DigestBits: 160}
algorithms:
  sha1: {digest: 81}
