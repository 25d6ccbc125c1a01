// One step of Montgomery multiplication for one 16-bit digit a: T := (T + a B + q N) / 2^16, where
// q makes the division exact. Two multipliers do it, on one digit of each number a cycle.
//
// Counted from `first_i`, the inputs come at these cycles, and the outputs five cycles later:
//   0      a, and on `n_i` the negated inverse of N modulo 2^16
//   1 + j  digit j of B and of N, then zeros
//   2 + j  digit j of T, then zeros
module modexp_stage (
    input logic clk_i,
    input logic rst_i,
    input logic enable_i,

    input logic        first_i,
    input logic [15:0] a_i,
    input logic [15:0] b_i,
    input logic [15:0] n_i,
    input logic [15:0] t_i,

    output logic        first_o,
    output logic [15:0] b_o,
    output logic [15:0] n_o,
    output logic [15:0] t_o
);
  logic [5:1] cycle_q;
  logic [63:0] b_delay_q, n_delay_q;
  logic [15:0] a_q, q_q;
  // Each sum is a digit and, above it, the carry to the next.
  logic [31:0] ab_q, qn_q, partial_q, partial_delay_q, total_q;
  logic [31:0] partial, qn;

  assign partial = ab_q + 32'(t_i) + 32'(partial_q[31:16]);
  assign qn = 32'(q_q) * 32'(n_delay_q[47:32]);

  always_ff @(posedge clk_i) begin
    cycle_q <= rst_i ? '0 : {cycle_q[4:1], first_i};

    if (enable_i) begin
      {b_o, b_delay_q} <= {b_delay_q, b_i};
      {n_o, n_delay_q} <= {n_delay_q, n_i};

      ab_q <= 32'(a_q) * 32'(b_i);
      partial_q <= cycle_q[1] ? '0 : partial;
      partial_delay_q <= {partial_delay_q[15:0], partial_q[15:0]};
      qn_q <= qn;
      total_q <= cycle_q[4] ? '0 : qn_q + 32'(partial_delay_q[31:16]) + 32'(total_q[31:16]);
    end

    if (first_i) a_q <= a_i;
    // The second multiplier also makes q, from the lowest digit and the inverse.
    if (cycle_q[2]) q_q <= partial[15:0];
    else if (cycle_q[3]) q_q <= qn[15:0];
  end

  assign first_o = cycle_q[5];
  assign t_o = total_q[15:0];
endmodule
