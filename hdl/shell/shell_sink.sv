// Swallows a stream and keeps its CRC-32, the reflected one of IEEE 802.3 and zlib. A whole beat
// takes one cycle; a part of one takes a cycle a byte and one more, which saves fifteen more XOR trees.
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

  logic [31:0] crc_q, shifted, beat_share_q;
  logic [5:0] skip_q;
  logic [3:0] ordinal_q;  // of the byte that is due: 1 is the first, and 0 the sixteenth
  logic skipping_q, first_q, ended_q, whole, whole_q, takes, taken_q;
  logic [127:0] by_ordinal;
  logic [7:0] byte_q;

  assign whole = bytes_i[4] && first_q && !skipping_q;
  assign ready_o = whole || ended_q;
  assign takes = valid_i && !skipping_q && !ended_q;
  assign taken_o = !takes ? 5'd0 : whole ? 5'd16 : 5'd1;
  assign checksum_o = ~crc_q;

  assign by_ordinal = {data_i[119:0], data_i[127:120]};
  assign shifted = crc_q >> 8;

  // The data's share of the remainder is summed a cycle ahead, which keeps the loop short.
  genvar i;
  generate
    for (i = 0; i < 32; i++) begin : g_bit
      localparam logic [127:0] Taps = taps(5'(i));
      always_ff @(posedge clk_i) begin
        if (valid_i) beat_share_q[i] <= ^(data_i & Taps);
        if (clear_i) crc_q[i] <= 1'b1;
        else if (taken_q) begin
          if (whole_q) crc_q[i] <= ^(crc_q & Taps[31:0]) ^ beat_share_q[i];
          else crc_q[i] <= ^((crc_q[7:0] ^ byte_q) & Taps[127:120]) ^ shifted[i];
        end
      end
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    byte_q  <= by_ordinal[{ordinal_q, 3'b0}+:8];
    whole_q <= whole;
    taken_q <= takes;
    if (start_i) begin
      {ordinal_q, first_q, ended_q} <= {4'd1, 2'b10};
      skip_q <= skip_i;
      skipping_q <= skip_i != '0;
    end else if (valid_i) begin
      ordinal_q <= ready_o ? 4'd1 : ordinal_q + 1'b1;
      first_q <= ready_o;
      ended_q <= !ready_o && ordinal_q == bytes_i[3:0];
      if (!ended_q) skip_q <= skip_q - 1'b1;
      if (!ended_q && skip_q == 6'd1) skipping_q <= 1'b0;
    end
  end
endmodule
