// The counters, and their part of the register map. Reads elsewhere give zero.
module shell_counters (
    input  logic        clk_i,
    input  logic        clear_i,
    input  logic [ 4:0] bytes_in_i,
    input  logic [ 4:0] bytes_out_i,
    input  logic [ 4:0] sink_bytes_i,
    // A cycle of a request counts for the first of these that holds, or else as computing.
    input  logic        active_i,
    input  logic        setup_i,
    input  logic        output_stall_i,
    input  logic        input_stall_i,

    input  logic [ 9:0] address_i,
    output logic [31:0] data_o
);
  `include "shell_registers.svh"

  // Thirteen days of cycles at 250 MHz.
  localparam int Bits = 48;

  logic [4:0] in_step_q, out_step_q, sink_step_q;
  logic active_q, setup_q, output_stall_q, input_stall_q;
  logic [Bits-1:0] bytes_in_q, bytes_out_q, sink_bytes_q;
  logic [Bits-1:0] compute_cycles_q, input_cycles_q, output_cycles_q, setup_cycles_q;
  logic [Bits-1:0] addressed_q;

  // Events are registered first, to keep the carry chains off the engines' paths.
  always_ff @(posedge clk_i) begin
    {in_step_q, out_step_q, sink_step_q} <= {bytes_in_i, bytes_out_i, sink_bytes_i};
    {active_q, setup_q} <= {active_i, setup_i};
    {output_stall_q, input_stall_q} <= {output_stall_i, input_stall_i};

    if (clear_i) begin
      {bytes_in_q, bytes_out_q, sink_bytes_q} <= '0;
      {compute_cycles_q, input_cycles_q, output_cycles_q, setup_cycles_q} <= '0;
    end else if (active_q) begin
      bytes_in_q   <= bytes_in_q + Bits'(in_step_q);
      bytes_out_q  <= bytes_out_q + Bits'(out_step_q);
      sink_bytes_q <= sink_bytes_q + Bits'(sink_step_q);
      if (setup_q) setup_cycles_q <= setup_cycles_q + 1'b1;
      else if (output_stall_q) output_cycles_q <= output_cycles_q + 1'b1;
      else if (input_stall_q) input_cycles_q <= input_cycles_q + 1'b1;
      else compute_cycles_q <= compute_cycles_q + 1'b1;
    end

    case ({address_i[9:1], 1'b0})
      ShellBytesIn: addressed_q <= bytes_in_q;
      ShellBytesOut: addressed_q <= bytes_out_q;
      ShellSinkBytes: addressed_q <= sink_bytes_q;
      ShellComputeCycles: addressed_q <= compute_cycles_q;
      ShellInputStallCycles: addressed_q <= input_cycles_q;
      ShellOutputStallCycles: addressed_q <= output_cycles_q;
      ShellSetupCycles: addressed_q <= setup_cycles_q;
      default: addressed_q <= '0;
    endcase
  end

  assign data_o = address_i[0] ? 32'(addressed_q[Bits-1:32]) : addressed_q[31:0];
endmodule
