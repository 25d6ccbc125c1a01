description: Ascon-AEAD128 behind AXI4-Stream.
clock_mhz: 95
algorithms:
  ascon-aead128: {encrypt: 9, decrypt: 9}
core:
  module: ascon_core
  parameters: {Rounds: 1}
  clock: clk
  reset: {port: rst_n, active: low}
  ports: {key: key, nonce: iv, decrypt: decrypt}
  streams: {in: s_axis, out: m_axis}
  steps:
    - set: {start: 1}
    - {send: associated, set: {s_axis_tuser: 1}, if: associated_length > 0}
    - send: text
    - {wait: tag_valid, take: tag, into: tag}
