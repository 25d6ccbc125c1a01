description: VHDL.
clock_mhz: 50
algorithms:
  toy-block: {encrypt: 3}
core:
  module: start_done
  parameters: {Added: 3}
  clock: clk
  byte_order: big
  ports: {key: key, input: block}
  steps:
    - for_each: block
      do:
        - set: {start: 1}
        - {wait: done, take: output, into: text}
