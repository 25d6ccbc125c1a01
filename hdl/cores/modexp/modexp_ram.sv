// A memory of 16-bit digits. A read takes one cycle.
module modexp_ram #(
    parameter int Digits = 256
) (
    input logic clk_i,

    input logic                      write_i,
    input logic [$clog2(Digits)-1:0] write_index_i,
    input logic [15:0]               write_digit_i,

    input  logic [$clog2(Digits)-1:0] read_index_i,
    output logic [15:0]               read_digit_o
);
  // Nothing uses a digit that is read in the cycle in which it is written.
  (* no_rw_check *) logic [15:0] digits[Digits];

  always_ff @(posedge clk_i) begin
    if (write_i) digits[write_index_i] <= write_digit_i;
    read_digit_o <= digits[read_index_i];
  end
endmodule
