// Generated from chapoly.yaml. Registers are word addresses, fields are bit numbers.
// verilator lint_off UNUSEDPARAM
localparam logic [7:0] ChapolyId = 8'h22;
localparam logic [9:0] ChapolyKey = 10'h0;
localparam int ChapolyKeyWords = 8;
localparam logic [9:0] ChapolyIv = 10'h8;
localparam int ChapolyIvWords = 4;
localparam logic [9:0] ChapolyTag = 10'hc;
localparam int ChapolyTagWords = 4;
localparam logic [9:0] ChapolyAccumulator = 10'h10;
localparam int ChapolyAccumulatorWords = 5;
localparam int ChapolyCommandDecrypt = 0;
localparam int ChapolyCommandStep = 1;
localparam int ChapolyCommandStepBits = 2;
localparam logic [1:0] ChapolyCommandStepText = 2'h0;
localparam logic [1:0] ChapolyCommandStepDerive = 2'h1;
localparam logic [1:0] ChapolyCommandStepAssociated = 2'h2;
localparam logic [1:0] ChapolyCommandStepLengths = 2'h3;
// verilator lint_on UNUSEDPARAM
