description: DE10-Nano (Cyclone V SE, two Cortex-A9)
architecture: armv7
fabric:
  part: 5CSEBA6U23I7
  clock_mhz: 50
  bus_bits: 128               # an FPGA-to-SDRAM port
  memory_latency_cycles: 20   # assumed: 400 ns
  capacity: {cyclonev_aluts: 83820}   # two for each of 41,910 ALMs, if they all pack in pairs
