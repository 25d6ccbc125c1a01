// Swallows a stream and keeps its CRC-32, the reflected one of IEEE 802.3 and zlib. A whole beat
// takes one cycle; a part of one takes a cycle a byte, which saves fifteen more XOR trees.
module shell_sink (
    input  logic         clk_i,
    input  logic         clear_i,
    input  logic         start_i,
    input  logic [  5:0] skip_i,   // bytes to ignore, from `start_i` on
    input  logic         valid_i,
    output logic         ready_o,
    input  logic [127:0] data_i,
    input  logic [  4:0] bytes_i,
    output logic [  4:0] taken_o,  // bytes that enter the checksum in this cycle
    output logic [ 31:0] checksum_o
);
  localparam logic [31:0] Polynomial = 32'hedb88320;

  // The CRC is linear: this says which of 128 input bits reach one bit of the remainder.
  function automatic logic [127:0] taps(input logic [4:0] remainder_bit);
    logic [31:0] remainder;
    remainder = Polynomial;
    taps = '0;
    for (int position = 127; position >= 0; position--) begin
      taps = {taps[126:0], remainder[remainder_bit]};
      remainder = (remainder >> 1) ^ (remainder[0] ? Polynomial : 32'h0);
    end
  endfunction

  logic [31:0] crc_q, shifted;
  logic [5:0] skip_q;
  logic [3:0] index_q;
  logic skipping_q, whole;
  logic [127:0] beat_sum;
  logic [7:0] byte_sum;

  assign whole = bytes_i[4] && index_q == '0 && !skipping_q;
  assign ready_o = whole || index_q == bytes_i[3:0] - 1'b1;
  assign taken_o = !valid_i || skipping_q ? 5'd0 : whole ? 5'd16 : 5'd1;
  assign checksum_o = ~crc_q;

  assign beat_sum = data_i ^ {96'h0, crc_q};
  assign byte_sum = data_i[{index_q, 3'b0}+:8] ^ crc_q[7:0];
  assign shifted = crc_q >> 8;

  genvar i;
  generate
    for (i = 0; i < 32; i++) begin : g_bit
      localparam logic [127:0] Taps = taps(5'(i));
      always_ff @(posedge clk_i) begin
        if (clear_i) crc_q[i] <= 1'b1;
        else if (valid_i && !skipping_q) begin
          if (whole) crc_q[i] <= ^(beat_sum & Taps);
          else crc_q[i] <= ^(byte_sum & Taps[127:120]) ^ shifted[i];
        end
      end
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      index_q <= '0;
      skip_q <= skip_i;
      skipping_q <= skip_i != '0;
    end else if (valid_i) begin
      index_q <= ready_o ? 4'd0 : index_q + 1'b1;
      skip_q  <= skip_q - 1'b1;
      if (skip_q == 6'd1) skipping_q <= 1'b0;
    end
  end
endmodule
