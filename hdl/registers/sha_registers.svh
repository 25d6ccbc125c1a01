// Generated from sha.yaml. Registers are word addresses, fields are bit numbers.
// verilator lint_off UNUSEDPARAM
localparam logic [7:0] ShaId = 8'h20;
localparam logic [9:0] ShaState = 10'h0;
localparam int ShaStateWords = 8;
localparam logic [9:0] ShaInit = 10'h8;
localparam int ShaFeatureSha1 = 0;
localparam int ShaFeatureSha256 = 1;
// verilator lint_on UNUSEDPARAM
