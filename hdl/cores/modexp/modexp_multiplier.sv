// Montgomery multiplication, A B / R modulo N, on a chain of stages. Each pass through the chain
// uses `Stages` digits of A, and R is 2^16 to the power of all the digits that the passes use.
//
// A, B and the result have one digit more than N. So R > 4 N, and inputs below 2 N give a result
// below 2 N with no final subtraction (C. D. Walter, Electronics Letters 35(21), 1999).
module modexp_multiplier #(
    parameter int Stages = 22,
    parameter int MaxDigits = 256,
    parameter int IndexBits = 9
) (
    input logic clk_i,
    input logic rst_i,

    input  logic start_i,
    output logic done_o,

    // These hold from `start_i` to `done_o`.
    input logic [IndexBits-1:0] digits_i,       // of N
    input logic [15:0]          inverse_i,      // -1 / N modulo 2^16
    input logic                 a_is_one_i,     // takes A as 1
    input logic                 b_is_short_i,   // takes B's extra digit as 0

    // Each digit comes a cycle after its index.
    output logic [IndexBits-1:0] a_index_o,
    input  logic [15:0]          a_i,
    output logic [IndexBits-1:0] index_o,
    input  logic [15:0]          b_i,
    input  logic [15:0]          n_i,

    // The result may overwrite A and B as it comes.
    output logic                 result_valid_o,
    output logic [IndexBits-1:0] result_index_o,
    output logic [15:0]          result_o
);
  localparam int RamBits = $clog2(MaxDigits + 1);

  logic running_q, first_pass_q, last_pass_q, feeding_q, emerged_q, writing_q, next_a_q;
  logic [2:0] launch_q;  // bit 2 is cycle 0 of the first stage
  logic keep_a_q, keep_b_q, keep_n_q, keep_t_q, unit_q;
  logic [15:0] a_q, b_q, n_q, t_early_q, t_q, t_read;
  logic [Stages:0] first;
  logic arriving_q, last_index, last_result, launch;

  assign first[0] = launch_q[2];

  genvar g;
  generate
    for (g = 0; g < Stages; g++) begin : gen_stage
      logic [15:0] b_in, n_in, t_in, t_out;
      // verilator lint_off UNUSEDSIGNAL
      logic [15:0] b_out, n_out;  // the last stage's go nowhere
      // verilator lint_on UNUSEDSIGNAL

      if (g == 0) begin : gen_head
        assign {b_in, n_in, t_in} = {b_q, n_q, t_q};
      end else begin : gen_link
        assign b_in = gen_stage[g-1].b_out;
        assign n_in = gen_stage[g-1].n_out;
        assign t_in = gen_stage[g-1].t_out;
      end

      modexp_stage stage (
          .clk_i,
          .rst_i,
          .enable_i(running_q),
          .first_i (first[g]),
          .a_i     (a_q),
          .b_i     (b_in),
          .n_i     (n_in),
          .t_i     (t_in),
          .first_o (first[g+1]),
          .b_o     (b_out),
          .n_o     (n_out),
          .t_o     (t_out)
      );
    end
  endgenerate

  assign result_o = gen_stage[Stages-1].t_out;
  assign result_valid_o = writing_q && last_pass_q;

  // T, between one pass and the next.
  modexp_ram #(
      .Digits(MaxDigits + 1)
  ) partial_result (
      .clk_i,
      .write_i      (writing_q),
      .write_index_i(result_index_o[RamBits-1:0]),
      .write_digit_i(result_o),
      .read_index_i (index_o[RamBits-1:0]),
      .read_digit_o (t_read)
  );

  // A pass starts once the one before has all gone into the chain, and has begun to come out.
  assign launch = start_i || (emerged_q && !feeding_q);
  assign last_index = index_o == digits_i;
  assign last_result = writing_q && result_index_o == digits_i;

  always_ff @(posedge clk_i) begin
    launch_q <= {launch_q[1:0], launch};
    if (launch) {running_q, first_pass_q, emerged_q} <= {1'b1, start_i, 1'b0};

    if (launch_q[0]) {feeding_q, index_o} <= {1'b1, IndexBits'(0)};
    else if (last_index) feeding_q <= 1'b0;
    else if (feeding_q) index_o <= index_o + 1'b1;

    // Only one stage at a time is at its cycle 0, so one bus brings all of them their digit of A.
    next_a_q <= first[Stages-1:0] != '0;
    if (start_i) a_index_o <= '0;
    else if (next_a_q) a_index_o <= a_index_o + 1'b1;

    arriving_q <= first[Stages];
    if (last_result) writing_q <= 1'b0;
    else if (writing_q) result_index_o <= result_index_o + 1'b1;
    if (arriving_q) begin
      {writing_q, result_index_o} <= {1'b1, IndexBits'(0)};
      {last_pass_q, emerged_q} <= {!keep_a_q, keep_a_q};
    end

    done_o <= last_result && last_pass_q;
    if (done_o) running_q <= 1'b0;

    if (rst_i) {launch_q, running_q, feeding_q, emerged_q, arriving_q, writing_q, done_o} <= '0;
  end

  // The memories hold older numbers beyond each operand's length.
  always_ff @(posedge clk_i) begin
    keep_a_q <= a_index_o <= digits_i;
    keep_b_q <= feeding_q && !(last_index && b_is_short_i);
    keep_n_q <= feeding_q && !last_index;
    keep_t_q <= feeding_q && !first_pass_q;
    unit_q <= a_index_o == '0;

    a_q <= a_is_one_i ? 16'(unit_q) : keep_a_q ? a_i : '0;
    b_q <= keep_b_q ? b_i : '0;
    n_q <= launch_q[1] ? inverse_i : keep_n_q ? n_i : '0;
    t_early_q <= keep_t_q ? t_read : '0;
    t_q <= t_early_q;
  end
endmodule
