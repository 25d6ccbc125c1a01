// ChaCha20's 20 rounds (RFC 8439, section 2.3), without the final addition: 20 cycles a block.
//
// A round is four additions in series, which is too slow for one cycle. So it is cut in two, and
// two blocks circle through the halves, each taking 40 cycles.
module chacha20_rounds (
    input logic clk_i,
    input logic rst_i,

    // Word 0 is in the lowest bits. Blocks leave in the order in which they came.
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [511:0] in_block_i,

    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic [511:0] out_block_o
);
  localparam logic [4:0] Rounds = 5'd20;

  function automatic logic [31:0] rotate_left(input logic [31:0] x, input int bits);
    rotate_left = x << bits | x >> (32 - bits);
  endfunction

  // Half of the quarter round, on each of the four columns.
  function automatic logic [511:0] half_round(input logic [511:0] block, input int d_bits,
                                              input int b_bits);
    logic [31:0] a, b, c, d;
    for (int column = 0; column < 4; column++) begin
      b = block[128+32*column+:32];
      a = block[32*column+:32] + b;
      d = rotate_left(block[384+32*column+:32] ^ a, d_bits);
      c = block[256+32*column+:32] + d;
      half_round[32*column+:32] = a;
      half_round[128+32*column+:32] = rotate_left(b ^ c, b_bits);
      half_round[256+32*column+:32] = c;
      half_round[384+32*column+:32] = d;
    end
  endfunction

  // Mirroring each row about its diagonal element turns diagonals into columns, and is its own
  // inverse. So odd and even rounds share their wiring.
  function automatic logic [511:0] mirror(input logic [511:0] block);
    for (int row = 0; row < 4; row++) begin
      for (int column = 0; column < 4; column++) begin
        mirror[128*row+32*column+:32] = block[128*row+32*((row-column)&3)+:32];
      end
    end
  endfunction

  // The block in each half, and the rounds that it has left, this one included. 0 is no block.
  logic [511:0] first_q, second_q, round_result;
  logic [4:0] first_left_q, second_left_q;
  logic finishing_q, vacant_q, advance;

  assign round_result = mirror(half_round(second_q, 8, 7));
  assign advance = !(finishing_q && out_valid_o);
  // The two blocks keep half a lap apart, or one would wait for the other to be read out.
  assign in_ready_o = advance && vacant_q && first_left_q <= Rounds / 2 + 5'd1;

  always_ff @(posedge clk_i) begin
    if (out_ready_i) out_valid_o <= 1'b0;

    if (advance) begin
      first_q <= vacant_q ? in_block_i : round_result;
      second_q <= half_round(first_q, 16, 12);

      if (!vacant_q) first_left_q <= second_left_q - 5'd1;
      else first_left_q <= in_valid_i && in_ready_o ? Rounds : '0;
      second_left_q <= first_left_q;
      finishing_q <= first_left_q == 5'd1;
      vacant_q <= first_left_q <= 5'd1;
    end

    if (finishing_q && !out_valid_o) begin
      out_block_o <= round_result;
      out_valid_o <= 1'b1;
    end

    if (rst_i) begin
      first_left_q <= '0;
      {finishing_q, vacant_q, out_valid_o} <= 3'b010;
    end
  end
endmodule
