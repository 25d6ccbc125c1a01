// Modular exponentiation: each big-endian base that comes in goes out as its power.
module modexp_engine #(
    parameter int MaxBits = 4096,
    parameter int Stages  = 22
) (
    `include "engine_socket.svh"
);
  `include "modexp_registers.svh"

  assign id_o = ModexpId;
  assign features_o = 24'(MaxBits / 8) << ModexpFeatureMaxBytes | 24'(Stages) << ModexpFeatureStages;
  assign reg_data_o = '0;
  assign setup_o = 1'b0;
  assign starved_o = !busy_o;

  // A write to one of the long numbers becomes two digits, in the next two cycles. Each number
  // starts at a multiple of its 128 words.
  logic [8:0] digits_q;
  logic [15:0] inverse_q;
  logic [31:0] key_word_q;
  logic [7:0] key_index_q;
  logic modulus_write_q, exponent_write_q, r_squared_write_q;
  logic writes_number;

  assign writes_number = reg_write_i && 8'(reg_address_i[6:0]) < 8'(MaxBits / 32);

  always_ff @(posedge clk_i) begin
    if (reg_write_i && reg_address_i == ModexpDigits) digits_q <= reg_data_i[8:0];
    if (reg_write_i && reg_address_i == ModexpInverse) inverse_q <= reg_data_i[15:0];

    key_word_q <= reg_write_i ? reg_data_i : key_word_q >> 16;
    key_index_q <= reg_write_i ? {reg_address_i[6:0], 1'b0} : key_index_q | 8'd1;
    if (reg_write_i || key_index_q[0] || rst_i) begin
      modulus_write_q   <= writes_number && reg_address_i[9:7] == ModexpModulus[9:7];
      exponent_write_q  <= writes_number && reg_address_i[9:7] == ModexpExponent[9:7];
      r_squared_write_q <= writes_number && reg_address_i[9:7] == ModexpRSquared[9:7];
    end
  end

  logic base_ready, power_valid;
  logic [15:0] base_digit, power_digit;

  beat_splitter #(
      .WordBytes(2)
  ) splitter (
      .clk_i,
      .rst_i,
      .beat_valid_i(in_valid_i),
      .beat_ready_o(in_ready_o),
      .beat_i      (in_data_i),
      .word_ready_i(base_ready),
      .word_o      (base_digit)
  );

  modexp_core #(
      .MaxBits(MaxBits),
      .Stages (Stages)
  ) core (
      .clk_i,
      .rst_i,
      .digits_i         (digits_q),
      .inverse_i        (inverse_q),
      .modulus_write_i  (modulus_write_q),
      .exponent_write_i (exponent_write_q),
      .r_squared_write_i(r_squared_write_q),
      .key_index_i      (key_index_q),
      .key_digit_i      (key_word_q[15:0]),
      .in_valid_i,
      .in_ready_o       (base_ready),
      .in_digit_i       (base_digit),
      .out_valid_o      (power_valid),
      .out_ready_i      (!out_valid_o),
      .out_digit_o      (power_digit),
      .busy_o
  );

  // Eight digits make a beat, and the count's top bit says that it is full.
  logic [3:0] gathered_q;

  assign out_valid_o = gathered_q[3];

  always_ff @(posedge clk_i) begin
    if (power_valid && !out_valid_o) begin
      out_data_o <= {power_digit[7:0], power_digit[15:8], out_data_o[127:16]};
      gathered_q <= gathered_q + 4'd1;
    end
    if (rst_i || (out_valid_o && out_ready_i)) gathered_q <= '0;
  end
endmodule
