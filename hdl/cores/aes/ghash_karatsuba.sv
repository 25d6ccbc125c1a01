// GHASH at a block every two cycles, with the ports of `ghash`. Two levels of Karatsuba's method
// make nine small products in one cycle, and the next adds them up. Each is shorter than the loop of
// a digit-serial multiplier of the same rate, and no signal has to reach 128 gates.
module ghash_karatsuba (
    input logic clk_i,
    input logic rst_i,

    input logic [127:0] key_i,  // holds from the cycle in which a block is taken

    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,

    output logic         busy_o,
    input  logic [  3:0] write_words_i,
    input  logic [ 31:0] write_data_i,
    output logic [127:0] hash_o
);
  `include "ghash_functions.svh"

  // Each level splits a factor into its low half, its high half and their sum.
  function automatic logic [31:0] part(input logic [127:0] factor, input int outer, input int inner);
    logic [63:0] half;
    half = (outer != 1 ? factor[63:0] : '0) ^ (outer != 0 ? factor[127:64] : '0);
    part = (inner != 1 ? half[31:0] : '0) ^ (inner != 0 ? half[63:32] : '0);
  endfunction

  function automatic logic [127:0] joined(input logic [191:0] three);
    joined = three[127:0] ^ {32'd0, three[63:0] ^ three[127:64] ^ three[191:128], 32'd0};
  endfunction

  logic [127:0] factor_q, key, low, high, middle, sum_d, sum_q, written;
  // All zeros except in the cycle after multiplying, when `sum_q` is zero instead.
  wire [9*64-1:0] products;
  logic adds_q;

  assign key = reflect(key_i);
  assign hash_o = reflect(sum_q);
  assign written = reflect({4{write_data_i}});
  assign low = joined(products[0+:192]);
  assign high = joined(products[192+:192]);
  assign middle = joined(products[384+:192]) ^ low ^ high;
  assign sum_d = sum_q ^ 128'(fold(fold({high, low} ^ {64'd0, middle, 64'd0})));
  assign busy_o = !in_ready_o || adds_q;

  genvar n, b;
  generate
    for (n = 0; n < 9; n++) begin : gen_product
      logic [31:0] key_part_q;
      logic [63:0] product_q;
      wire  [38:0] by_byte[4];

      for (b = 0; b < 4; b++) begin : gen_byte
        ghash_byte_product multiplier (
            .word_i   (key_part_q),
            .byte_i   (8'(part(factor_q, n / 3, n % 3) >> 8 * b)),
            .product_o(by_byte[b])
        );
      end

      assign products[64*n+:64] = product_q;
      always_ff @(posedge clk_i) begin
        key_part_q <= part(key, n / 3, n % 3);
        product_q <= in_ready_o ? '0 : 64'(by_byte[0]) ^ 64'(by_byte[1]) << 8 ^
            64'(by_byte[2]) << 16 ^ 64'(by_byte[3]) << 24;
      end
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    factor_q <= sum_d ^ reflect(in_data_i);
    sum_q <= in_ready_o ? sum_d : '0;
    for (int w = 0; w < 4; w++) if (write_words_i[w]) sum_q[32*w+:32] <= written[32*w+:32];

    in_ready_o <= !(in_valid_i && in_ready_o) || rst_i;
    adds_q <= !in_ready_o;
  end
endmodule
