// Poly1305 (RFC 8439, section 2.5) on whole 16-byte blocks, which is all that the AEAD gives it.
//
// A block takes 5 cycles, so four keep pace with a block of ChaCha20. The first reduces the
// accumulator and adds the block. The next three multiply that sum by one digit of r each, from the
// top, and each product joins the accumulator a cycle later, by Horner's rule.
module poly1305_core (
    input logic clk_i,
    input logic rst_i,

    // {s, r}, not yet clamped. It holds while `busy_o` is high.
    input logic [255:0] key_i,

    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,
    input  logic         in_last_i,

    // The tag is valid once `busy_o` has fallen after the last block.
    output logic         busy_o,
    output logic [127:0] tag_o,

    // The accumulator, only partly reduced. While `busy_o` is low it can be read, cleared, or
    // written by the word.
    input  logic         clear_i,
    input  logic [5:0]   state_write_i,
    input  logic [31:0]  state_word_i,
    output logic [191:0] state_o
);
  localparam logic [127:0] Clamp = 128'h0ffffffc_0ffffffc_0ffffffc_0fffffff;
  localparam int PrimeBits = 130;  // the prime is 2^130 - 5, so 2^130 counts as 5
  localparam int DigitBits = 42;
  localparam int SumBits = PrimeBits + 1;
  localparam int WideBits = SumBits + DigitBits + 1;
  localparam int KeptBits = PrimeBits - DigitBits;

  logic [3:0] phase_q;  // one-hot: the cycles after the one that took a block
  logic [2:0] closing_q;  // likewise: reduce, compare, add s
  logic last_q, ready_q, take;

  assign in_ready_o = ready_q;
  assign take = in_valid_i && ready_q;
  assign busy_o = !ready_q;

  always_ff @(posedge clk_i) begin
    phase_q   <= {phase_q[2:0], take};
    closing_q <= {closing_q[1:0], phase_q[3] && last_q};
    if (take) {ready_q, last_q} <= {1'b0, in_last_i};
    if ((phase_q[3] && !last_q) || closing_q[2]) ready_q <= 1'b1;
    if (rst_i) {ready_q, phase_q, closing_q} <= 8'h80;
  end

  // verilator lint_off UNUSEDSIGNAL
  logic [127:0] r;
  logic [191:0] written;
  // verilator lint_on UNUSEDSIGNAL
  logic [DigitBits-1:0] digit_q;
  logic [SumBits-1:0] sum_q, block, excess;
  logic [WideBits-1:0] product_q, accumulator_q, kept, wrapped;
  logic reaches_prime_q;

  assign r = key_i[127:0] & Clamp;
  assign block = ready_q ? SumBits'({1'b1, in_data_i}) : '0;
  assign excess = SumBits'(accumulator_q[WideBits-1:PrimeBits]);
  assign kept = WideBits'(accumulator_q[KeptBits-1:0]) << DigitBits;
  assign wrapped = WideBits'(accumulator_q[WideBits-1:KeptBits]);
  assign state_o = 192'(accumulator_q);

  genvar g;
  generate
    for (g = 0; g < 6; g++) begin : gen_word
      assign written[32*g+:32] = state_write_i[g] ? state_word_i : state_o[32*g+:32];
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    if (ready_q || closing_q[0]) begin
      sum_q <= SumBits'(accumulator_q[PrimeBits-1:0]) + block + excess + (excess << 2);
    end

    if (phase_q[0]) digit_q <= r[DigitBits+:DigitBits];
    else if (phase_q[1]) digit_q <= r[0+:DigitBits];
    else digit_q <= r[2*DigitBits+:DigitBits];
    product_q <= WideBits'(sum_q) * WideBits'(digit_q);

    if (clear_i || phase_q[0]) accumulator_q <= '0;
    else if (phase_q[3:1] != '0) accumulator_q <= kept + product_q + wrapped + (wrapped << 2);
    else accumulator_q <= written[WideBits-1:0];

    // The sum is below twice the prime. Taking the prime away adds 5 to its low 128 bits.
    reaches_prime_q <= sum_q[PrimeBits] || (&sum_q[PrimeBits-1:3] && sum_q[2:0] >= 3'd3);
    if (closing_q[2]) tag_o <= sum_q[127:0] + key_i[255:128] + (reaches_prime_q ? 128'd5 : '0);
  end
endmodule
