// A queue whose output is the read register of its memory, so that it can be a block RAM.
// It holds Depth words and the one on show.
module shell_fifo #(
    parameter int Bits  = 32,
    parameter int Depth = 16
) (
    input  logic            clk_i,
    input  logic            rst_i,
    input  logic            in_valid_i,
    output logic            in_ready_o,
    input  logic [Bits-1:0] in_data_i,
    output logic            out_valid_o,
    input  logic            out_ready_i,
    output logic [Bits-1:0] out_data_o
);
  localparam int IndexBits = $clog2(Depth);

  generate
    if (Depth < 2 || Depth != 1 << IndexBits) begin : g_check
      initial $fatal(1, "Depth must be a power of two");
    end
  endgenerate

  // A word is never read in the cycle that writes it, so the RAM needs no bypass.
  (* no_rw_check *) logic [Bits-1:0] memory_q[Depth];
  logic [IndexBits-1:0] write_q, read_q;
  logic [IndexBits:0] stored_q;
  logic push, fetch;

  assign in_ready_o = !stored_q[IndexBits];
  assign push = in_valid_i && in_ready_o;
  assign fetch = stored_q != '0 && (!out_valid_o || out_ready_i);

  always_ff @(posedge clk_i) begin
    if (push) memory_q[write_q] <= in_data_i;
    if (fetch) out_data_o <= memory_q[read_q];
  end

  always_ff @(posedge clk_i) begin
    if (push) write_q <= write_q + 1'b1;
    if (fetch) read_q <= read_q + 1'b1;
    if (push && !fetch) stored_q <= stored_q + 1'b1;
    if (fetch && !push) stored_q <= stored_q - 1'b1;
    out_valid_o <= fetch || (out_valid_o && !out_ready_i);
    if (rst_i) begin
      write_q <= '0;
      read_q <= '0;
      stored_q <= '0;
      out_valid_o <= 1'b0;
    end
  end
endmodule
