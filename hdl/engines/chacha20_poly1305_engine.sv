// The AEAD of RFC 8439, section 2.8. Each part of a message is a request with its own STEP.
module chacha20_poly1305_engine (
    `include "engine_socket.svh"
);
  `include "chapoly_registers.svh"

  assign id_o = ChapolyId;
  assign features_o = '0;

  // The command is decoded into registers, in time for the first beat.
  logic [ChapolyCommandStepBits-1:0] step;
  logic derives, deriving_q, ciphering_q, finishing_q, decrypting_q;

  assign step = command_i[ChapolyCommandStep+:ChapolyCommandStepBits];
  assign derives = step == ChapolyCommandStepDerive;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      deriving_q   <= derives;
      ciphering_q  <= step == ChapolyCommandStepText;
      finishing_q  <= step == ChapolyCommandStepLengths;
      decrypting_q <= command_i[ChapolyCommandDecrypt];
    end
  end

  logic [255:0] key;
  logic [63:0] nonce;
  logic [1:0] counter_write;

  chacha20_key_registers #(
      .KeyAddress(ChapolyKey),
      .IvAddress (ChapolyIv)
  ) registers (
      .key_o          (key),
      .nonce_o        (nonce),
      .counter_write_o(counter_write),
      .*
  );

  logic cipher_busy, cipher_ready, cipher_valid;
  logic [20:0] text_beats;
  logic [127:0] block_q;  // on its way to Poly1305
  logic block_valid_q;

  assign text_beats = 21'(out_length_i[23:4]) + 21'(out_length_i[3:0] != '0);

  // The one-time key is the first 32 bytes of keystream.
  chacha20_core cipher (
      .clk_i,
      .rst_i,
      .key_i          (key),
      .nonce_i        (nonce),
      .counter_write_i(counter_write),
      .counter_word_i (reg_data_i),
      .start_i,
      .beats_i        (derives ? 21'd2 : text_beats),
      .busy_o         (cipher_busy),
      .in_valid_i     (deriving_q || in_valid_i),
      .in_ready_o     (cipher_ready),
      .in_data_i      (deriving_q ? 128'd0 : in_data_i),
      .out_valid_o    (cipher_valid),
      .out_ready_i    (deriving_q || (out_ready_i && !block_valid_q)),
      .out_data_o
  );

  assign in_ready_o = ciphering_q ? cipher_ready : !block_valid_q;
  assign out_valid_o = ciphering_q && cipher_valid && !block_valid_q;

  logic [255:0] one_time_key_q;
  logic [4:0] state_write;
  logic [159:0] state;
  logic [127:0] tag;
  logic mac_ready, mac_busy;
  logic clear_q;  // a register, since it reaches every bit of Poly1305's accumulator

  always_ff @(posedge clk_i) begin
    clear_q <= setup_o;
    if (deriving_q && cipher_valid) one_time_key_q <= {out_data_o, one_time_key_q[255:128]};

    // Poly1305 takes the ciphertext, padded with zeros.
    if (!block_valid_q) begin
      for (int i = 0; i < 16; i++) begin
        if (5'(i) >= in_bytes_i) block_q[8*i+:8] <= '0;
        else block_q[8*i+:8] <= ciphering_q && !decrypting_q ? out_data_o[8*i+:8] : in_data_i[8*i+:8];
      end
    end

    if (rst_i) block_valid_q <= 1'b0;
    else if (block_valid_q) block_valid_q <= !mac_ready;
    else block_valid_q <= in_valid_i && in_ready_o;
  end

  poly1305_core mac (
      .clk_i,
      .rst_i,
      .key_i        (one_time_key_q),
      .in_valid_i   (block_valid_q),
      .in_ready_o   (mac_ready),
      .in_data_i    (block_q),
      .in_last_i    (finishing_q),
      .busy_o       (mac_busy),
      .tag_o        (tag),
      .clear_i      (clear_q),
      .state_write_i(state_write),
      .state_word_i (reg_data_i),
      .state_o      (state)
  );

  assign busy_o = cipher_busy || block_valid_q || mac_busy;
  assign setup_o = deriving_q && cipher_busy;
  assign starved_o = in_ready_o && mac_ready;

  genvar g;
  generate
    for (g = 0; g < ChapolyAccumulatorWords; g++) begin : gen_state_write
      assign state_write[g] = reg_write_i && reg_address_i == ChapolyAccumulator + 10'(g);
    end
  endgenerate

  always_ff @(posedge clk_i) begin
    reg_data_o <= '0;
    for (int i = 0; i < ChapolyAccumulatorWords; i++) begin
      if (reg_address_i == ChapolyAccumulator + 10'(i)) reg_data_o <= state[32*i+:32];
    end
    for (int i = 0; i < ChapolyTagWords; i++) begin
      if (reg_address_i == ChapolyTag + 10'(i)) reg_data_o <= tag[32*i+:32];
    end
  end
endmodule
