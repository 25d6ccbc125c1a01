// Generated from chacha20.yaml. Registers are word addresses, fields are bit numbers.
// verilator lint_off UNUSEDPARAM
localparam logic [7:0] Chacha20Id = 8'h21;
localparam logic [9:0] Chacha20Key = 10'h0;
localparam int Chacha20KeyWords = 8;
localparam logic [9:0] Chacha20Iv = 10'h8;
localparam int Chacha20IvWords = 4;
localparam int Chacha20FeatureKeystreamOnly = 0;
// verilator lint_on UNUSEDPARAM
