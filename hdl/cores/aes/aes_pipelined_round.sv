// Two stages of the pipeline, and their round key: MixColumns and AddRoundKey, then ShiftRows and
// SubBytes. It stays a unit in synthesis, so that it is mapped once for all rounds.
(* keep_hierarchy = "yes" *)
module aes_pipelined_round #(
    parameter bit Mix = 1,
    parameter bit Encrypt = 1,
    parameter bit Decrypt = 1,
    parameter int KeySlots = 1
) (
    input logic clk_i,

    input logic        decrypt_i,
    input logic [ 3:0] key_columns_i,  // which columns of the round key take the next key_word_i
    input logic [31:0] key_word_i,
    input logic [ 3:0] key_slot_i,

    // A block's slot comes a cycle before it.
    input  logic [  3:0] slot_i,
    output logic [  3:0] slot_o,
    input  logic [127:0] block_i,
    output logic [127:0] block_o
);
  `include "aes_functions.svh"

  logic [127:0] key, keyed_q;
  logic [3:0] key_columns_q, key_slot_q, slot_q;
  logic decrypt_q, decrypt;
  assign decrypt = Decrypt && (decrypt_q || !Encrypt);

  always_ff @(posedge clk_i) begin
    decrypt_q <= decrypt_i;  // a copy for each round keeps the fan-out local
    {key_columns_q, key_slot_q} <= {key_columns_i, key_slot_i};
    {slot_o, slot_q} <= KeySlots > 1 ? {slot_q, slot_i} : '0;
  end

  aes_key_store #(
      .Slots(KeySlots)
  ) keys (
      .clk_i,
      .write_columns_i(key_columns_q),
      .write_key_i    ({4{key_word_i}}),
      .write_slot_i   (key_slot_q),
      .slot_i,
      .key_o          (key)
  );

  function automatic logic [31:0] keyed(input logic [31:0] column, input logic [31:0] round_key,
                                        input logic inverse);
    keyed = column;
    if (Mix && inverse) keyed = premix_column(keyed);
    if (Mix) keyed = mix_column(keyed);
    keyed = keyed ^ round_key;
    if (inverse) keyed = unaffine(keyed);
  endfunction

  genvar c;
  generate
    for (c = 0; c < 4; c++) begin : gen_column
      logic [31:0] substituted;

      aes_sbox sbox (
          .column_i(shifted_column(keyed_q, c, 1)),
          .column_o(substituted)
      );

      always_ff @(posedge clk_i) begin
        keyed_q[32*c+:32] <= keyed(block_i[32*c+:32], key[32*c+:32], decrypt);
        block_o[32*c+:32] <= decrypt ? unaffine(substituted) : substituted;
      end
    end
  endgenerate
endmodule
