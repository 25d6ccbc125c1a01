// Cuts the socket's 16-byte beats into big-endian words. It needs no buffer, because a beat stays
// until it is taken.
module beat_splitter #(
    parameter int WordBytes = 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic         beat_valid_i,
    output logic         beat_ready_o,
    input  logic [127:0] beat_i,

    input  logic                   word_ready_i,
    output logic [8*WordBytes-1:0] word_o
);
  generate
    if (WordBytes != 2 && WordBytes != 4 && WordBytes != 8) begin : gen_check
      initial $fatal(1, "WordBytes must be 2, 4 or 8");
    end
  endgenerate

  logic [$clog2(16/WordBytes)-1:0] index_q;
  logic [8*WordBytes-1:0] bytes;

  assign beat_ready_o = word_ready_i && &index_q;
  assign bytes = beat_i[8*WordBytes*index_q+:8*WordBytes];

  genvar g;
  generate
    for (g = 0; g < WordBytes; g++) begin : gen_byte
      assign word_o[8*g+:8] = bytes[8*(WordBytes-1-g)+:8];
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    if (rst_i) index_q <= '0;
    else if (beat_valid_i && word_ready_i) index_q <= index_q + 1'b1;
  end
endmodule
