// A product without carries, into a register that is zero after any cycle without `enable_i`.
// It stays a unit in synthesis, which then keeps its tree of XORs three LUTs deep.
(* keep_hierarchy = "yes" *)
module ghash_product (
    input  logic        clk_i,
    input  logic        enable_i,
    input  logic [31:0] a_i,
    input  logic [31:0] b_i,
    output logic [63:0] product_o
);
  function automatic logic [63:0] times_two_bits(input logic [31:0] a, input logic [1:0] b);
    times_two_bits = {32'd0, a & {32{b[0]}}} ^ {31'd0, a & {32{b[1]}}, 1'b0};
  endfunction

  function automatic logic [63:0] times_byte(input logic [31:0] a, input logic [7:0] b);
    times_byte = (times_two_bits(a, b[1:0]) ^ times_two_bits(a, b[3:2]) << 2) ^
        (times_two_bits(a, b[5:4]) << 4 ^ times_two_bits(a, b[7:6]) << 6);
  endfunction

  always_ff @(posedge clk_i) begin
    if (!enable_i) product_o <= '0;
    else begin
      product_o <= (times_byte(a_i, b_i[7:0]) ^ times_byte(a_i, b_i[15:8]) << 8) ^
          (times_byte(a_i, b_i[23:16]) << 16 ^ times_byte(a_i, b_i[31:24]) << 24);
    end
  end
endmodule
