description: Streams of three and five bytes.
clock_mhz: 50
algorithms:
  toy-stream: {encrypt: 1, decrypt: 1}
core:
  module: odd_widths
  parameters: {InBytes: 3, OutBytes: 5}
  clock: clk
  reset: {port: reset, active: high}
  bus: {address: adr, write_data: dat_i, write: we, select: [cyc, stb], ready: ack}
  streams:
    in: {data: in_data, count: in_count, valid: in_valid, ready: "!full", last: in_last}
    out: {data: out_data, count: out_count, valid: out_valid, last: out_last}
  steps:
    - {for_each: key, do: {write: 0, value: key}}
    - {write: 2, value: iv}
    - send: text
