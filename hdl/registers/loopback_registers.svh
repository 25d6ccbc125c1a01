// Generated from loopback.yaml. Registers are word addresses, fields are bit numbers.
// verilator lint_off UNUSEDPARAM
localparam logic [7:0] LoopbackId = 8'h1;
// verilator lint_on UNUSEDPARAM
