// GCM's half of the AES engine: the hash keys, and a register between the cipher and GHASH.
module aes_authenticator #(
    parameter int DigitBits = 16,
    parameter int KeySlots  = 1
) (
    input  logic         clk_i,
    input  logic         rst_i,

    // Of the key or the block. It changes only between messages.
    input  logic [  3:0] slot_i,
    input  logic         key_valid_i,
    input  logic [127:0] key_i,

    // Past the end of a short block, the input is zero, and the keystream must stay out.
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] input_i,
    input  logic [127:0] output_i,
    input  logic [ 15:0] output_mask_i,

    // The hash is read, written and cleared while busy_o is low.
    output logic         busy_o,
    input  logic         clear_i,
    input  logic [  3:0] write_words_i,
    input  logic [ 31:0] write_data_i,
    output logic [127:0] hash_o
);
  logic [127:0] key, block_q;
  logic [3:0] write_words_q;
  logic [31:0] write_data_q;
  logic valid_q, hasher_ready, hasher_busy;

  assign in_ready_o = !valid_q || hasher_ready;
  assign busy_o = valid_q || hasher_busy || write_words_q[0];

  always_ff @(posedge clk_i) begin
    if (in_ready_o) begin
      valid_q <= in_valid_i;
      for (int b = 0; b < 16; b++) begin
        block_q[8*b+:8] <= output_mask_i[b] ? output_i[8*b+:8] : input_i[8*b+:8];
      end
    end
    write_words_q <= write_words_i | {4{clear_i}};
    write_data_q  <= clear_i ? '0 : write_data_i;
    if (rst_i) valid_q <= 1'b0;
  end

  aes_key_store #(
      .Slots(KeySlots)
  ) keys (
      .clk_i,
      .write_columns_i({4{key_valid_i}}),
      .write_key_i    (key_i),
      .write_slot_i   (slot_i),
      .slot_i,
      .key_o          (key)
  );

  generate
    if (DigitBits == 64) begin : gen_karatsuba
      ghash_karatsuba hasher (
          .clk_i,
          .rst_i,
          .key_i        (key),
          .in_valid_i   (valid_q),
          .in_ready_o   (hasher_ready),
          .in_data_i    (block_q),
          .busy_o       (hasher_busy),
          .write_words_i(write_words_q),
          .write_data_i (write_data_q),
          .hash_o
      );
    end else begin : gen_digit_serial
      ghash #(
          .DigitBits(DigitBits)
      ) hasher (
          .clk_i,
          .rst_i,
          .key_i        (key),
          .in_valid_i   (valid_q),
          .in_ready_o   (hasher_ready),
          .in_data_i    (block_q),
          .busy_o       (hasher_busy),
          .write_words_i(write_words_q),
          .write_data_i (write_data_q),
          .hash_o
      );
    end
  endgenerate
endmodule
