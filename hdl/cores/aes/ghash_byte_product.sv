// A word times a byte, without carries. It stays a unit in synthesis, which then keeps the whole
// product's tree of XORs three LUTs deep.
(* keep_hierarchy = "yes" *)
module ghash_byte_product (
    input  logic [31:0] word_i,
    input  logic [ 7:0] byte_i,
    output logic [38:0] product_o
);
  function automatic logic [38:0] times_two_bits(input logic [31:0] word, input logic [1:0] bits);
    times_two_bits = {7'd0, word & {32{bits[0]}}} ^ {6'd0, word & {32{bits[1]}}, 1'b0};
  endfunction

  assign product_o =
      (times_two_bits(word_i, byte_i[1:0]) ^ times_two_bits(word_i, byte_i[3:2]) << 2) ^
      (times_two_bits(word_i, byte_i[5:4]) << 4 ^ times_two_bits(word_i, byte_i[7:6]) << 6);
endmodule
