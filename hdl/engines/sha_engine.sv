// SHA-1 or SHA-256 on whole blocks. The driver pads the message.
module sha_engine #(
    parameter int DigestBits = 256
) (
    `include "engine_socket.svh"
);
  `include "sha_registers.svh"

  generate
    if (DigestBits != 160 && DigestBits != 256) begin : gen_check
      initial $fatal(1, "DigestBits must be 160 or 256");
    end
  endgenerate

  localparam int Words = DigestBits / 32;

  assign id_o = ShaId;
  assign features_o = 24'd1 << (DigestBits == 160 ? ShaFeatureSha1 : ShaFeatureSha256);
  assign setup_o = 1'b0;
  assign out_valid_o = 1'b0;
  assign out_data_o = '0;

  logic word_ready, init_q;
  logic [31:0] word, state_word_q;
  logic [Words-1:0] state_write_q;
  logic [DigestBits-1:0] state;

  beat_splitter #(
      .WordBytes(4)
  ) splitter (
      .clk_i,
      .rst_i,
      .beat_valid_i(in_valid_i),
      .beat_ready_o(in_ready_o),
      .beat_i      (in_data_i),
      .word_ready_i(word_ready),
      .word_o      (word)
  );

  assign starved_o = word_ready;

  generate
    if (DigestBits == 160) begin : gen_sha1
      sha1_core core (
          .clk_i,
          .rst_i,
          .word_valid_i (in_valid_i),
          .word_ready_o (word_ready),
          .word_i       (word),
          .busy_o,
          .init_i       (init_q),
          .state_write_i(state_write_q),
          .state_word_i (state_word_q),
          .state_o      (state)
      );
    end else begin : gen_sha256
      sha256_core core (
          .clk_i,
          .rst_i,
          .word_valid_i (in_valid_i),
          .word_ready_o (word_ready),
          .word_i       (word),
          .busy_o,
          .init_i       (init_q),
          .state_write_i(state_write_q),
          .state_word_i (state_word_q),
          .state_o      (state)
      );
    end
  endgenerate

  // The write strobes are registered, because they reach every working variable.
  always_ff @(posedge clk_i) begin
    init_q <= reg_write_i && reg_address_i == ShaInit;
    state_word_q <= reg_data_i;
    reg_data_o <= '0;
    for (int i = 0; i < Words; i++) begin
      state_write_q[i] <= reg_write_i && reg_address_i == ShaState + 10'(i);
      if (reg_address_i == ShaState + 10'(i)) reg_data_o <= state[32*i+:32];
    end
  end
endmodule
