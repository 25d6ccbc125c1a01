// A queue in LUT RAM for blocks in flight. Its user sees to it that it never overflows.
module aes_ring #(
    parameter int Width = 128,
    parameter int AddressBits = 5
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             push_i,
    input  logic [Width-1:0] data_i,
    input  logic             pop_i,
    output logic [Width-1:0] data_o,
    output logic             filled_o
);
  logic [Width-1:0] entries[2**AddressBits]  /* synthesis ramstyle = "MLAB, no_rw_check" */;
  logic [AddressBits-1:0] write_q, read_q;
  logic [AddressBits:0] count_q;

  assign data_o = entries[read_q];

  always_ff @(posedge clk_i) begin
    if (push_i) entries[write_q] <= data_i;
    if (push_i) write_q <= write_q + 1'b1;
    if (pop_i) read_q <= read_q + 1'b1;
    if (push_i != pop_i) begin
      count_q  <= push_i ? count_q + 1'b1 : count_q - 1'b1;
      filled_o <= push_i || count_q != 1;
    end
    if (rst_i) begin
      write_q  <= '0;
      read_q   <= '0;
      count_q  <= '0;
      filled_o <= 1'b0;
    end
  end
endmodule
