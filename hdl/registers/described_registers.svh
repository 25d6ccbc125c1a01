// Generated from described.yaml. Registers are word addresses, fields are bit numbers.
// verilator lint_off UNUSEDPARAM
localparam logic [7:0] DescribedId = 8'h30;
localparam logic [9:0] DescribedKey = 10'h0;
localparam int DescribedKeyWords = 16;
localparam logic [9:0] DescribedIv = 10'h10;
localparam int DescribedIvWords = 8;
localparam logic [9:0] DescribedTag = 10'h20;
localparam int DescribedTagWords = 16;
localparam logic [9:0] DescribedResult = 10'h30;
localparam int DescribedResultWords = 16;
localparam logic [9:0] DescribedLength = 10'h40;
localparam int DescribedLengthWords = 2;
localparam logic [9:0] DescribedBegin = 10'h42;
localparam int DescribedFeatureWordBytes = 0;
localparam int DescribedFeatureWordBytesBits = 16;
localparam int DescribedBeginAssociated = 0;
localparam int DescribedBeginAssociatedBits = 16;
localparam int DescribedBeginAlgorithm = 16;
localparam int DescribedBeginAlgorithmBits = 4;
localparam int DescribedBeginDecrypt = 20;
// verilator lint_on UNUSEDPARAM
