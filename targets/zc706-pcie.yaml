description: An x86-64 machine with a ZC706 on PCIe Gen2 x4
architecture: x86-64
fabric:
  part: xc7z045ffg900-2
  clock_mhz: 125
  bus_bits: 128               # the link's raw 2 GB/s; packet headers are not modelled
  memory_latency_cycles: 125  # assumed: 1 us
  capacity: {xc7_luts: 218600, xc7_ffs: 437200, xc7_brams: 545, xc7_dsps: 900}
guesses: {cipher: 500, disk: 500, tmpfs: 1000}
