// Expands a key, a word at a time, for a core to store. Round keys are numbered in their order
// of use, and those for decryption are the equivalent inverse cipher's (FIPS 197, 5.3.5).
module aes_key_schedule #(
    parameter bit Key128  = 1,
    parameter bit Key192  = 1,
    parameter bit Key256  = 1,
    parameter bit Encrypt = 1,
    parameter bit Decrypt = 1
) (
    input logic clk_i,
    input logic rst_i,

    input  logic         load_i,
    input  logic         select_i,   // takes only the size and the direction
    input  logic [255:0] key_i,      // holds while busy_o
    input  logic [  1:0] key_size_i, // 0, 1, 2 for 128, 192, 256 bits
    input  logic         decrypt_i,
    output logic         busy_o,

    // Of the key that was last loaded or selected.
    output logic [3:0] rounds_o,
    output logic       decrypt_o,

    output logic        write_o,
    output logic [ 3:0] round_o,
    output logic [ 1:0] column_o,
    output logic [31:0] word_o
);
  `include "aes_functions.svh"

  generate
    if (!(Key128 || Key192 || Key256) || !(Encrypt || Decrypt)) begin : gen_check
      initial $fatal(1, "AES needs at least one key size and one direction");
    end
  endgenerate

  logic [1:0] size_q;
  logic decrypt_q;

  // Constant where the parameters leave no choice, so that synthesis drops the rest.
  logic is_256, is_192;
  assign is_256 = Key256 && (size_q[1] || !(Key128 || Key192));
  assign is_192 = Key192 && !is_256 && (size_q[0] || !Key128);
  assign rounds_o = is_256 ? 4'd14 : is_192 ? 4'd12 : 4'd10;
  assign decrypt_o = Decrypt && (decrypt_q || !Encrypt);

  // A word takes two cycles, so that the S-boxes have one to themselves.
  logic running_q, second_cycle_q;
  logic copying_q;  // the first words are the key itself
  logic [5:0] index_q;
  logic [2:0] place_q;  // the index modulo the key's words
  logic [7:0] constant_q;
  logic [255:0] history_q;  // the newest word is the lowest
  logic [31:0] newest, oldest, substituted, substituted_q, term;
  logic last_place;

  assign newest = history_q[31:0];
  assign oldest = is_256 ? history_q[255:224] : is_192 ? history_q[191:160] : history_q[127:96];
  assign last_place = place_q == (is_256 ? 3'd7 : is_192 ? 3'd5 : 3'd3);

  aes_sbox sbox (
      .column_i(newest),
      .column_o(substituted)
  );

  assign term = place_q == 0 ? rotate_rows(substituted_q, 1) ^ 32'(constant_q) :
      is_256 && place_q == 4 ? substituted_q : newest;

  always_ff @(posedge clk_i) begin
    second_cycle_q <= running_q && !second_cycle_q;
    if (running_q) substituted_q <= substituted;
    if (second_cycle_q) begin
      history_q <= {history_q[223:0], copying_q ? key_i[32*place_q+:32] : oldest ^ term};
      index_q <= index_q + 6'd1;
      place_q <= last_place ? 3'd0 : place_q + 3'd1;
      if (last_place) copying_q <= 1'b0;
      if (last_place && !copying_q) constant_q <= 8'(times_two(32'(constant_q)));
      if (index_q == {rounds_o, 2'd3}) running_q <= 1'b0;
    end
    if (load_i || select_i) {size_q, decrypt_q} <= {key_size_i, decrypt_i};
    if (load_i) begin
      running_q <= 1'b1;
      copying_q <= 1'b1;
      index_q <= '0;
      place_q <= '0;
      constant_q <= 8'h01;
    end
    if (rst_i || load_i) second_cycle_q <= 1'b0;
    if (rst_i) running_q <= 1'b0;
  end

  // The newest word goes out through a register, because it fans out to every round.
  logic fresh_q, unmix_q;
  logic [5:0] newest_index_q;

  always_ff @(posedge clk_i) begin
    fresh_q <= second_cycle_q && !rst_i;
    write_o <= fresh_q && !rst_i;
    busy_o  <= (load_i || running_q || fresh_q) && !rst_i;
    if (second_cycle_q) unmix_q <= decrypt_o && index_q[5:2] != 0 && index_q[5:2] != rounds_o;
    if (second_cycle_q) newest_index_q <= index_q;
    if (fresh_q) begin
      round_o  <= decrypt_o ? rounds_o - newest_index_q[5:2] : newest_index_q[5:2];
      column_o <= newest_index_q[1:0];
      word_o   <= unmix_q ? mix_column(premix_column(newest)) : newest;
    end
  end
endmodule
