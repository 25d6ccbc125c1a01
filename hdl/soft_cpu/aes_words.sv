// AES-128 encryption behind word-wide ports, for a CPU. Words 0 to 3 are the key and 4 to 7 the
// block. Writing the last word of either sets the core to work.
module aes_words (
    input logic clk_i,
    input logic rst_i,

    // An even word is taken from the low half of the data, and an odd one from the high half.
    input logic [ 7:0] write_i,
    input logic [63:0] data_i,

    output logic         busy_o,
    output logic [127:0] result_o,
    output logic [ 31:0] blocks_o   // since the reset
);
  logic [255:0] words_q;
  logic load_q, offered_q, waiting_q, key_busy, in_ready, out_valid;
  logic [127:0] out_data;

  assign busy_o = load_q || key_busy || waiting_q;

  always_ff @(posedge clk_i) begin
    for (int w = 0; w < 8; w++) if (write_i[w]) words_q[32*w+:32] <= data_i[32*(w%2)+:32];
    load_q <= write_i[3] && !rst_i;
    offered_q <= (write_i[7] || (offered_q && !in_ready)) && !rst_i;
    waiting_q <= (write_i[7] || (waiting_q && !out_valid)) && !rst_i;
    if (out_valid) result_o <= out_data;
    blocks_o <= rst_i ? '0 : blocks_o + 32'(out_valid);
  end

  aes_iterative #(
      .Key192 (0),
      .Key256 (0),
      .Decrypt(0)
  ) core (
      .clk_i,
      .rst_i,
      .key_load_i   (load_q),
      .key_select_i (1'b0),
      .key_slot_i   (4'd0),
      .key_i        ({128'd0, words_q[127:0]}),
      .key_size_i   (2'd0),
      .key_decrypt_i(1'b0),
      .key_busy_o   (key_busy),
      .in_valid_i   (offered_q),
      .in_ready_o   (in_ready),
      .in_data_i    (words_q[255:128]),
      .out_valid_o  (out_valid),
      .out_ready_i  (1'b1),
      .out_data_o   (out_data)
  );
endmodule
