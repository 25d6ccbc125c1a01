// ChaCha20, complete or keystream only.
module chacha20_engine #(
    parameter int Instances = 1,
    // 1 leaves the final addition and the XOR to the driver.
    parameter int KeystreamOnly = 0
) (
    `include "engine_socket.svh"
);
  `include "chacha20_registers.svh"

  assign id_o = Chacha20Id;
  assign features_o = 24'(KeystreamOnly != 0) << Chacha20FeatureKeystreamOnly;
  assign reg_data_o = '0;
  assign setup_o = 1'b0;
  assign starved_o = in_ready_o;

  logic [255:0] key;
  logic [63:0] nonce;
  logic [1:0] counter_write;

  chacha20_key_registers #(
      .KeyAddress(Chacha20Key),
      .IvAddress (Chacha20Iv)
  ) registers (
      .key_o          (key),
      .nonce_o        (nonce),
      .counter_write_o(counter_write),
      .*
  );

  chacha20_core #(
      .Instances(Instances),
      .KeystreamOnly(KeystreamOnly)
  ) core (
      .key_i          (key),
      .nonce_i        (nonce),
      .counter_write_i(counter_write),
      .counter_word_i (reg_data_i),
      .beats_i        (21'(out_length_i[23:4]) + 21'(out_length_i[3:0] != '0)),
      .*
  );
endmodule
