// The AES engine's chaining value, or its 128-bit big-endian counter.
module aes_iv (
    input  logic         clk_i,
    input  logic [  3:0] write_words_i,
    input  logic [127:0] write_data_i,
    // Not in the cycle after a write.
    input  logic         count_i,
    output logic [127:0] iv_o
);
  function automatic logic [31:0] swap_bytes(input logic [31:0] word);
    swap_bytes = {word[7:0], word[15:8], word[23:16], word[31:24]};
  endfunction

  // A carry chain of 128 bits would set the clock. All but the last byte change so seldom that a
  // register can say whether a carry would pass through them.
  logic [2:0] passes_q;
  logic [3:0] carries;
  assign carries = {1'b1, {3{&iv_o[127:120]}} & passes_q};

  always_ff @(posedge clk_i) begin
    passes_q <= {&iv_o[119:96], &iv_o[119:64], &iv_o[119:32]};
    for (int w = 0; w < 4; w++) begin
      if (write_words_i[w]) iv_o[32*w+:32] <= write_data_i[32*w+:32];
      else if (count_i && carries[w]) iv_o[32*w+:32] <= swap_bytes(swap_bytes(iv_o[32*w+:32]) + 1);
    end
  end
endmodule
