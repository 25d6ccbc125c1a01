description: The virtual board (QEMU's two Cortex-A9, with the RTL under Verilator)
architecture: armv7
# As a Zedboard's. The clock counts for nothing: the board's time is emulated.
fabric:
  part: none
  clock_mhz: 100
  bus_bits: 64
  ports: [hp, acp]
  memory_latency_cycles: 30
guesses: {cipher: 5, disk: 5, tmpfs: 20}
