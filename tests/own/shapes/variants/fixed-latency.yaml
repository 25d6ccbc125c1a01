description: An AEAD whose output comes three cycles after its input.
clock_mhz: 50
algorithms:
  toy-aead: {encrypt: 1, decrypt: 1}
core:
  module: fixed_latency
  clock: clk
  byte_order: big
  ports: {key: key, iv: iv, decrypt: decrypt, expected: tag}
  streams:
    in: {data: word, valid: absorb, keep: keep}
    out: {data: result, latency: 3}
  steps:
    - set: {restart: 1}
    - send: associated
    - {send: text, set: {is_text: 1}}
    - send: length
    - {take: tag, into: tag, if: encrypt}
    - {take: matches_tag, into: authentic, if: decrypt}
