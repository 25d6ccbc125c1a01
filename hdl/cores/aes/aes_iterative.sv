// The AES block cipher, a round a cycle: a block every rounds + 1 cycles. The next block enters in
// the cycle in which the last one leaves.
module aes_iterative #(
    parameter bit Key128  = 1,
    parameter bit Key192  = 1,
    parameter bit Key256  = 1,
    parameter bit Encrypt = 1,
    parameter bit Decrypt = 1,
    parameter int KeySlots = 1
) (
    `include "aes_cipher_ports.svh"
);
  `include "aes_functions.svh"

  logic [3:0] rounds, key_round;
  logic [1:0] key_column;
  logic [31:0] key_word;
  logic decrypt, key_write;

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
      .busy_o   (key_busy_o),
      .rounds_o (rounds),
      .decrypt_o(decrypt),
      .write_o  (key_write),
      .round_o  (key_round),
      .column_o (key_column),
      .word_o   (key_word)
  );

  logic [3:0] round_q;  // 0 between blocks
  logic running_q, last_q, free, take;
  assign free = !running_q && (!out_valid_o || out_ready_i);
  assign in_ready_o = free && !key_busy_o;
  assign take = in_valid_i && in_ready_o;

  always_ff @(posedge clk_i) begin
    last_q <= round_q == rounds - 4'd1;
    if (take || running_q) round_q <= last_q ? 4'd0 : round_q + 4'd1;
    running_q   <= take || (running_q && !last_q);
    out_valid_o <= last_q || (out_valid_o && !out_ready_i);
    if (rst_i) begin
      round_q <= '0;
      running_q <= 1'b0;
      last_q <= 1'b0;
      out_valid_o <= 1'b0;
    end
  end

  localparam int KeyBits = $clog2(KeySlots) + 4;
  logic [3:0] slot_q;
  wire [127:0] round_key;

  always_ff @(posedge clk_i) if (!take && (!running_q || last_q)) slot_q <= key_slot_i;

  genvar c;
  generate
    for (c = 0; c < 4; c++) begin : gen_key_column
      logic [31:0] words[16*KeySlots]  /* synthesis ramstyle = "MLAB, no_rw_check" */;
      always_ff @(posedge clk_i) begin
        if (key_write && key_column == c) words[KeyBits'({slot_q, key_round})] <= key_word;
      end
      assign round_key[32*c+:32] = words[KeyBits'({slot_q, round_q})];
    end
  endgenerate

  // Each direction has its own state and S-boxes, which keeps the choice out of the round's path.
  wire [127:0] result[2];
  assign out_data_o = result[decrypt];

  genvar inverse;
  generate
    for (inverse = 0; inverse < 2; inverse++) begin : gen_direction
      if (inverse == 1 ? Decrypt : Encrypt) begin : gen_built
        logic [127:0] state_q;
        assign result[inverse] = state_q;

        for (c = 0; c < 4; c++) begin : gen_column
          logic [31:0] substituted, mixed;

          aes_sbox #(
              .Inverse(inverse == 1)
          ) sbox (
              .column_i(shifted_column(state_q, c, inverse == 1 ? 3 : 1)),
              .column_o(substituted)
          );

          assign mixed = mix_column(inverse == 1 ? premix_column(substituted) : substituted);

          always_ff @(posedge clk_i) begin
            if (running_q || free) begin
              state_q[32*c+:32] <= round_key[32*c+:32] ^
                  (!running_q ? in_data_i[32*c+:32] : last_q ? substituted : mixed);
            end
          end
        end
      end else begin : gen_left_out
        assign result[inverse] = '0;
      end
    end
  endgenerate
endmodule
