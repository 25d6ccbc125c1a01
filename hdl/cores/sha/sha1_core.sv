// SHA-1's compression function (FIPS 180-4, section 6.1): 81 cycles a block. It does not pad.
module sha1_core (
    input logic clk_i,
    input logic rst_i,

    // The message, 16 big-endian words a block.
    input  logic        word_valid_i,
    output logic        word_ready_o,
    input  logic [31:0] word_i,
    output logic        busy_o,

    // The chaining value, H0 in the lowest bits. Between blocks, while `busy_o` is low, it can be
    // read, set to its initial value, or written by the word.
    input  logic         init_i,
    input  logic [4:0]   state_write_i,
    input  logic [31:0]  state_word_i,
    output logic [159:0] state_o
);
  function automatic logic [31:0] rotate_left(input logic [31:0] x, input int bits);
    rotate_left = x << bits | x >> (32 - bits);
  endfunction

  logic step;
  logic [6:0] round;
  logic [31:0] a, b, c, d, e, new_a;

  sha_frame #(
      .Rounds (80),
      .Words  (5),
      .Initial(160'hc3d2e1f0_10325476_98badcfe_efcdab89_67452301)
  ) frame (
      .step_o (step),
      .round_o(round),
      .work_o ({e, d, c, b, a}),
      .work_i ({d, c, rotate_left(b, 30), a, new_a}),
      .*
  );

  // The last 16 words of the message schedule, the newest in the lowest bits.
  logic [511:0] w_q;
  logic [31:0] expanded;

  assign expanded = rotate_left(w_q[32*2+:32] ^ w_q[32*7+:32] ^ w_q[32*13+:32] ^ w_q[32*15+:32], 1);

  always_ff @(posedge clk_i) begin
    if (step) w_q <= {w_q[479:0], word_ready_o ? word_i : expanded};
  end

  logic [31:0] k, wk_q, f;
  logic choose_q, majority_q;

  assign k = round < 7'd20 ? 32'h5a827999 :
             round < 7'd40 ? 32'h6ed9eba1 :
             round < 7'd60 ? 32'h8f1bbcdc : 32'hca62c1d6;

  always_ff @(posedge clk_i) begin
    wk_q <= w_q[31:0] + k;
    choose_q <= round < 7'd20;
    majority_q <= round >= 7'd40 && round < 7'd60;
  end

  assign f = choose_q ? b & c | ~b & d : majority_q ? b & c | b & d | c & d : b ^ c ^ d;
  assign new_a = rotate_left(a, 5) + e + wk_q + f;
endmodule
