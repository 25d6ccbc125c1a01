// GHASH (NIST SP 800-38D), digit-serial: a block every 128 / DigitBits cycles.
module ghash #(
    parameter int DigitBits = 16
) (
    input logic clk_i,
    input logic rst_i,

    input logic [127:0] key_i,

    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,

    // The hash so far is read and written while busy_o is low.
    output logic         busy_o,
    input  logic [  3:0] write_words_i,
    input  logic [ 31:0] write_data_i,
    output logic [127:0] hash_o
);
  generate
    if (DigitBits < 1 || 128 % DigitBits != 0) begin : gen_check
      initial $fatal(1, "DigitBits must divide 128");
    end
  endgenerate

  localparam int Steps = 128 / DigitBits;
  localparam int StepBits = Steps > 1 ? $clog2(Steps) : 1;

  `include "ghash_functions.svh"

  // One step of Horner's rule: sum * x^DigitBits + digit * key.
  function automatic logic [127:0] step(input logic [127:0] sum, input logic [127:0] key,
                                        input logic [DigitBits-1:0] digit);
    logic [255:0] wide;
    wide = 256'(sum) << DigitBits;
    for (int n = 0; n < DigitBits; n++) wide = wide ^ ({128'd0, key & {128{digit[n]}}} << n);
    step = 128'(fold(fold(wide)));
  endfunction

  logic [127:0] factor_q, sum_d, sum_q, written;
  logic [StepBits-1:0] step_q;
  logic [DigitBits-1:0] top_digit;
  logic first_q;

  assign top_digit = factor_q[127-:DigitBits];
  assign hash_o = reflect(sum_q);
  assign written = reflect({4{write_data_i}});

  always_comb begin
    sum_d = sum_q;
    if (busy_o) sum_d = step(first_q ? '0 : sum_q, reflect(key_i), top_digit);
  end

  always_ff @(posedge clk_i) begin
    sum_q <= sum_d;
    for (int w = 0; w < 4; w++) if (write_words_i[w]) sum_q[32*w+:32] <= written[32*w+:32];

    first_q <= in_ready_o;
    if (in_ready_o) begin
      factor_q <= sum_d ^ reflect(in_data_i);
      step_q <= '0;
      busy_o <= in_valid_i;
      in_ready_o <= !in_valid_i || Steps == 1;
    end else begin
      factor_q <= factor_q << DigitBits;
      step_q <= step_q + 1'b1;
      in_ready_o <= step_q == StepBits'(Steps - 2);
    end
    if (rst_i) begin
      busy_o <= 1'b0;
      in_ready_o <= 1'b1;
    end
  end
endmodule
