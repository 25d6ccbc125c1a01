// Generated from aes.yaml. Registers are word addresses, fields are bit numbers.
// verilator lint_off UNUSEDPARAM
localparam logic [7:0] AesId = 8'h2;
localparam logic [9:0] AesKey = 10'h0;
localparam int AesKeyWords = 8;
localparam logic [9:0] AesIv = 10'h8;
localparam int AesIvWords = 4;
localparam logic [9:0] AesHash = 10'hc;
localparam int AesHashWords = 4;
localparam logic [9:0] AesTag = 10'h10;
localparam int AesTagWords = 4;
localparam int AesCommandMode = 0;
localparam int AesCommandModeBits = 2;
localparam logic [1:0] AesCommandModeEcb = 2'h0;
localparam logic [1:0] AesCommandModeCbc = 2'h1;
localparam logic [1:0] AesCommandModeCtr = 2'h2;
localparam logic [1:0] AesCommandModeGcm = 2'h3;
localparam int AesCommandDecrypt = 2;
localparam int AesCommandKeySize = 3;
localparam int AesCommandKeySizeBits = 2;
localparam logic [1:0] AesCommandKeySize128 = 2'h0;
localparam logic [1:0] AesCommandKeySize192 = 2'h1;
localparam logic [1:0] AesCommandKeySize256 = 2'h2;
localparam int AesCommandStep = 5;
localparam int AesCommandStepBits = 2;
localparam logic [1:0] AesCommandStepData = 2'h0;
localparam logic [1:0] AesCommandStepKey = 2'h1;
localparam logic [1:0] AesCommandStepAssociated = 2'h2;
localparam logic [1:0] AesCommandStepLengths = 2'h3;
localparam int AesFeatureKey128 = 0;
localparam int AesFeatureKey192 = 1;
localparam int AesFeatureKey256 = 2;
localparam int AesFeatureEncrypt = 3;
localparam int AesFeatureDecrypt = 4;
localparam int AesFeatureGcm = 5;
// verilator lint_on UNUSEDPARAM
