// For `offloadbench check` alone: pauses an engine's streams, and says what a reset found waiting.
module check_socket (
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic        start_i,
    input  logic [23:0] out_length_i,
    input  logic        busy_i,
    input  logic        shell_in_valid_i,
    output logic        shell_in_ready_o,
    output logic        shell_out_valid_o,
    input  logic        shell_out_ready_i,
    output logic        in_valid_o,
    input  logic        in_ready_i,
    input  logic        out_valid_i,
    output logic        out_ready_o
);
  logic in_open, out_open;
  logic was_reset_q = 1'b1;
  int beats_due = 0;

  check_pause #(.Salt(1)) u_in (.clk_i, .hold_i(in_valid_o && !in_ready_i), .open_o(in_open));
  check_pause #(.Salt(2)) u_out (.clk_i, .hold_i(1'b0), .open_o(out_open));

  assign in_valid_o = shell_in_valid_i && in_open;
  assign shell_in_ready_o = in_ready_i && in_open;
  assign shell_out_valid_o = out_valid_i && out_open;
  assign out_ready_o = shell_out_ready_i && out_open;

  `include "check_waiting.svh"

  always @(posedge clk_i) begin
    was_reset_q <= rst_i;
    if (out_valid_i && out_ready_o) beats_due <= beats_due - 1;
    if (start_i) beats_due <= (int'(out_length_i) + 15) / 16;
    if (rst_i && !was_reset_q) begin
      if (shell_in_valid_i && !in_ready_i) say("in_valid_i is high, and in_ready_o stays low");
      else if (beats_due > 0) say($sformatf("out_valid_o stays low, with %0d beats due", beats_due));
      else if (busy_i) say("busy_o stays high, though all input and output have passed");
    end
    if (rst_i) beats_due <= 0;
  end
endmodule
