// The AES block cipher, unrolled: one block a cycle, each after 2 * rounds + 2 cycles.
//
// The pipeline never stalls, because one enable for thousands of flip-flops would set the clock.
// A block is let in only if the queue at the end has room for it.
//
// Both directions share the wiring and the S-boxes. Decryption swaps columns 1 and 3 on the way in
// and out, which turns ShiftRows into its inverse, and puts `unaffine` around each S-box.
module aes_pipelined #(
    parameter bit Key128  = 1,
    parameter bit Key192  = 1,
    parameter bit Key256  = 1,
    parameter bit Encrypt = 1,
    parameter bit Decrypt = 1,
    parameter int KeySlots = 1
) (
    `include "aes_cipher_ports.svh"
);
  localparam int MaxRounds = Key256 ? 14 : Key192 ? 12 : 10;
  localparam int QueueBits = 5;

  function automatic logic [127:0] mirror(input logic [127:0] block, input logic swap);
    mirror = swap ? {block[63:32], block[95:64], block[127:96], block[31:0]} : block;
  endfunction

  logic [3:0] rounds, key_round;
  logic [1:0] key_column;
  logic [31:0] key_word;
  logic decrypt, key_write, expanding;

  aes_key_schedule #(
      .Key128 (Key128),
      .Key192 (Key192),
      .Key256 (Key256),
      .Encrypt(Encrypt),
      .Decrypt(Decrypt)
  ) schedule (
      .clk_i,
      .rst_i,
      .load_i   (key_load_i),
      .select_i (key_select_i),
      .key_i,
      .key_size_i,
      .decrypt_i(key_decrypt_i),
      .busy_o   (expanding),
      .rounds_o (rounds),
      .decrypt_o(decrypt),
      .write_o  (key_write),
      .round_o  (key_round),
      .column_o (key_column),
      .word_o   (key_word)
  );

  // A word crosses the whole pipeline in a cycle of its own, so the key is ready a little later.
  logic [3:0] key_columns, final_columns_q, write_slot_q;
  logic [31:0] key_word_q;
  logic expanded_q, key_stays_busy, ends_at_10_q, ends_at_12_q;
  assign key_stays_busy = key_load_i || expanding || expanded_q;
  assign key_columns = 4'(key_write) << (decrypt ? 2'd0 - key_column : key_column);

  always_ff @(posedge clk_i) begin
    {key_word_q, write_slot_q} <= {key_word, key_slot_i};
    final_columns_q <= key_round == rounds ? key_columns : 4'd0;
    expanded_q <= expanding && !rst_i;
    key_busy_o <= key_stays_busy && !rst_i;
    {ends_at_10_q, ends_at_12_q} <= {rounds == 10, rounds == 12};
  end

  logic [QueueBits:0] in_flight_q;
  logic take, give;
  assign take = in_valid_i && in_ready_o;
  assign give = out_valid_o && out_ready_i;

  always_ff @(posedge clk_i) begin
    // One more may enter before this knows of it.
    in_ready_o <= !key_stays_busy && !in_flight_q[QueueBits] && !(&in_flight_q[QueueBits-1:0]);
    if (rst_i) in_flight_q <= '0;
    else if (take != give) in_flight_q <= take ? in_flight_q + 1'b1 : in_flight_q - 1'b1;
  end

  // Element r is the state after the S-boxes of round r. Element 0 is the input.
  wire [127:0] block[MaxRounds+1];
  logic [127:0] input_q;
  logic [3:0] slot_q;
  wire [3:0] slot[MaxRounds+1];  // a cycle ahead of its block
  assign slot[0] = slot_q;
  assign block[0] = input_q;

  always_ff @(posedge clk_i) {input_q, slot_q} <= {mirror(in_data_i, decrypt), key_slot_i};

  genvar r;
  generate
    for (r = 0; r < MaxRounds; r++) begin : gen_round
      aes_pipelined_round #(
          .Mix    (r != 0),
          .Encrypt(Encrypt),
          .Decrypt(Decrypt),
          .KeySlots(KeySlots)
      ) round (
          .clk_i,
          .decrypt_i    (decrypt),
          .key_columns_i(key_round == r ? key_columns : 4'd0),
          .key_word_i   (key_word_q),
          .key_slot_i   (write_slot_q),
          .slot_i       (slot[r]),
          .slot_o       (slot[r+1]),
          .block_i      (block[r]),
          .block_o      (block[r+1])
      );
    end
  endgenerate

  // Shorter keys leave the pipeline early.
  localparam int Rounds192 = Key192 ? 12 : MaxRounds;
  logic [127:0] last, final_key;
  // Bit n is set n cycles after a block entered `input_q`.
  logic [2*MaxRounds-1:0] valid_q;
  logic last_valid_q;
  assign last = ends_at_10_q ? block[10] : ends_at_12_q ? block[Rounds192] : block[MaxRounds];

  always_ff @(posedge clk_i) begin
    for (int n = 1; n < 2 * MaxRounds; n++) begin
      valid_q[n] <= valid_q[n-1] && !(n == 20 && ends_at_10_q) && !(n == 24 && ends_at_12_q);
    end
    valid_q[0] <= take;
    last_valid_q <= ends_at_10_q ? valid_q[19] :
        ends_at_12_q ? valid_q[2*Rounds192-1] : valid_q[2*MaxRounds-1];
    if (rst_i) {valid_q, last_valid_q} <= '0;
  end

  aes_key_store #(
      .Slots(KeySlots)
  ) final_keys (
      .clk_i,
      .write_columns_i(final_columns_q),
      .write_key_i    ({4{key_word_q}}),
      .write_slot_i   (write_slot_q),
      .slot_i         (ends_at_10_q ? slot[10] : ends_at_12_q ? slot[Rounds192] : slot[MaxRounds]),
      .key_o          (final_key)
  );

  aes_ring #(
      .AddressBits(QueueBits)
  ) queue (
      .clk_i,
      .rst_i,
      .push_i  (last_valid_q),
      .data_i  (mirror(last ^ final_key, decrypt)),
      .pop_i   (give),
      .data_o  (out_data_o),
      .filled_o(out_valid_o)
  );
endmodule
