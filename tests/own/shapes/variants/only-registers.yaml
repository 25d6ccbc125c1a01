description: A digest with no stream, fed by the CPU.
clock_mhz: 50
parameters: {Dma: 0}
algorithms:
  toy-digest: {digest: 1}
core:
  module: only_registers
  clock: s_axi_aclk
  reset: {port: s_axi_aresetn, active: low}
  byte_order: big
  padding: sha2
  bus: s_axi
  steps:
    - for_each: block
      do:
        - {write: 0x40, value: block}
        - {write: 0x00, value: "{first, 1'b1}"}
        - {read: 0x04, until: "value[0]"}
    - {read: 0x80, into: digest}
