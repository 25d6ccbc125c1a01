// Poly1305 (RFC 8439, section 2.5) on whole 16-byte blocks, which is all that the AEAD gives it.
//
// Numbers are ten limbs of 13 bits, each with room to overflow, so that no carry runs far. The prime
// is 2^130 - 5, so what passes the last limb comes back at the first, times 5.
//
// A block takes 5 cycles, so four keep pace with a block of ChaCha20. The first passes the carries
// on and adds the block. The next three multiply r by four limbs of that sum each, and the products
// join their columns a cycle later.
module poly1305_core (
    input logic clk_i,
    input logic rst_i,

    // {s, r}, not yet clamped. It holds while `busy_o` is high.
    input logic [255:0] key_i,

    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,
    input  logic         in_last_i,

    // The tag is valid once `busy_o` has fallen after the last block.
    output logic         busy_o,
    output logic [127:0] tag_o,

    // The accumulator, two limbs to a word. While `busy_o` is low it can be cleared, or written by
    // the word, and from a cycle later it can be read.
    input  logic         clear_i,
    input  logic [4:0]   state_write_i,
    input  logic [31:0]  state_word_i,
    output logic [159:0] state_o
);
  localparam logic [127:0] Clamp = 128'h0ffffffc_0ffffffc_0ffffffc_0fffffff;
  localparam int Limbs = 10;
  localparam int Lanes = 4;

  logic [3:0] phase_q;  // one-hot: the cycles after the one that took a block
  logic [4:0] closing_q;  // likewise: carry, join the limbs, reduce, compare, add s
  logic last_q, ready_q, take;

  assign in_ready_o = ready_q;
  assign take = in_valid_i && ready_q;
  assign busy_o = !ready_q;

  always_ff @(posedge clk_i) begin
    phase_q   <= {phase_q[2:0], take};
    closing_q <= {closing_q[3:0], phase_q[3] && last_q};
    if (take) {ready_q, last_q} <= {1'b0, in_last_i};
    if ((phase_q[3] && !last_q) || closing_q[4]) ready_q <= 1'b1;
    if (rst_i) {ready_q, phase_q, closing_q} <= 10'h200;
  end

  // What a limb of the sum is multiplied by for the column that lies `distance` above it.
  function automatic logic [15:0] factor(input logic [129:0] r, input int distance);
    logic [15:0] limb;
    limb   = 16'(r[13*((distance+2*Limbs)%Limbs)+:13]);
    factor = distance < 0 ? limb + (limb << 2) : limb;
  endfunction

  // A limb of the sum stays below 2^16, and a column below 2^34.
  logic [16*Limbs-1:0] sum_q;
  logic [129:0] r, block;
  wire [16*(Limbs+Lanes-1)-1:0] factors;
  wire [21*Limbs-1:0] overflows;
  wire [16*Limbs-1:0] carried, waiting;

  assign r = 130'(key_i[127:0]) & 130'(Clamp);
  assign block = take ? {2'b01, in_data_i} : '0;
  assign waiting = sum_q >> 16 * Lanes;
  assign state_o = sum_q;

  always_ff @(posedge clk_i) sum_q <= phase_q[0] || phase_q[1] ? waiting : carried;

  genvar c, lane;
  generate
    for (c = 1 - Lanes; c < Limbs; c++) begin : gen_factor
      logic [15:0] factor_q;
      assign factors[16*(c+Lanes-1)+:16] = factor_q;

      always_ff @(posedge clk_i) begin
        if (phase_q[0]) factor_q <= factor(r, c - Lanes);
        else if (phase_q[1]) factor_q <= factor(r, c - 2 * Lanes);
        else factor_q <= factor(r, c);
      end
    end

    for (c = 0; c < Limbs; c++) begin : gen_column
      wire [34*Lanes-1:0] products;
      logic [33:0] column_q;
      logic [15:0] middle, top;

      for (lane = 0; lane < Lanes; lane++) begin : gen_lane
        logic [31:0] product_q;
        assign products[34*lane+:34] = 34'(product_q);

        always_ff @(posedge clk_i) begin
          product_q <= 32'(sum_q[16*lane+:16]) * 32'(factors[16*(c-lane+Lanes-1)+:16]);
        end
      end

      always_ff @(posedge clk_i) begin
        if (clear_i || phase_q[0]) column_q <= '0;
        else if (state_write_i[c/2]) column_q <= 34'(state_word_i[16*(c%2)+:16]);
        else if (phase_q[3:1] != '0) begin
          column_q <= column_q + products[0+:34] + products[34+:34] + products[68+:34] +
              products[102+:34];
        end
      end

      assign overflows[21*c+:21] = column_q[33:13];
      assign middle = 16'(overflows[21*((c+Limbs-1)%Limbs)+:13]);
      assign top = 16'(overflows[21*((c+Limbs-2)%Limbs)+13+:8]);
      assign carried[16*c+:16] = 16'(column_q[12:0]) + 16'(block[13*c+:13]) + middle + top +
          (c < 1 ? middle << 2 : '0) + (c < 2 ? top << 2 : '0);
    end
  endgenerate

  // Every other limb, so that none overlaps the next.
  function automatic logic [133:0] spread(input logic [16*Limbs-1:0] limbs, input int first);
    spread = '0;
    for (int i = first; i < Limbs; i += 2) spread[13*i+:16] = limbs[16*i+:16];
  endfunction

  logic [133:0] whole_q;
  logic [130:0] reduced_q, excess;
  logic reaches_prime_q;

  assign excess = 131'(whole_q[133:130]);

  always_ff @(posedge clk_i) begin
    if (closing_q[1]) whole_q <= spread(sum_q, 0) + spread(sum_q, 1);
    if (closing_q[2]) reduced_q <= 131'(whole_q[129:0]) + excess + (excess << 2);
    // That is below twice the prime. Taking the prime away adds 5 to its low 128 bits.
    reaches_prime_q <= reduced_q[130] || (&reduced_q[129:3] && reduced_q[2:0] >= 3'd3);
    if (closing_q[4]) tag_o <= reduced_q[127:0] + key_i[255:128] + (reaches_prime_q ? 128'd5 : '0);
  end
endmodule
