// For `offloadbench check` alone: shuts a stream for random stretches, most short and some long.
module check_pause #(
    parameter int Salt = 0
) (
    input  logic clk_i,
    input  logic hold_i,  // a word is on offer, and may not be taken back
    output logic open_o
);
  int unsigned percent = 0, state = 0;
  logic [7:0] left_q = '0;
  logic shut_q = 1'b0;

  initial begin
    void'($value$plusargs("pause_percent=%d", percent));
    void'($value$plusargs("pause_seed=%d", state));
    state += 7919 * Salt;
  end

  assign open_o = !shut_q;

  // The generator of Numerical Recipes, whose high bits are the good ones.
  always @(posedge clk_i) begin
    state <= state * 1664525 + 1013904223;
    if (left_q != '0) left_q <= left_q - 1'b1;
    else if (!hold_i) begin
      shut_q <= (state >> 20) % 100 < percent;
      left_q <= state[19:16] == '0 ? state[15:8] : 8'(state[15:14]);
    end
  end
endmodule
