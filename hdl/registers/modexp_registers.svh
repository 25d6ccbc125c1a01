// Generated from modexp.yaml. Registers are word addresses, fields are bit numbers.
// verilator lint_off UNUSEDPARAM
localparam logic [7:0] ModexpId = 8'h23;
localparam logic [9:0] ModexpDigits = 10'h0;
localparam logic [9:0] ModexpInverse = 10'h1;
localparam logic [9:0] ModexpModulus = 10'h80;
localparam int ModexpModulusWords = 128;
localparam logic [9:0] ModexpExponent = 10'h100;
localparam int ModexpExponentWords = 128;
localparam logic [9:0] ModexpRSquared = 10'h180;
localparam int ModexpRSquaredWords = 128;
localparam int ModexpFeatureMaxBytes = 0;
localparam int ModexpFeatureMaxBytesBits = 10;
localparam int ModexpFeatureStages = 16;
localparam int ModexpFeatureStagesBits = 8;
// verilator lint_on UNUSEDPARAM
