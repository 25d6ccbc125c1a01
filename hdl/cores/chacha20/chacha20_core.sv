// ChaCha20 (RFC 8439) on 16-byte beats: 20 cycles a block, divided by the number of instances.
// The instances take blocks in turn, and share the final addition and the XOR.
module chacha20_core #(
    parameter int Instances = 1,
    // 1 delivers the output of the rounds as it is, and takes no input.
    parameter int KeystreamOnly = 0
) (
    input logic clk_i,
    input logic rst_i,

    // These hold while `busy_o` is high.
    input logic [255:0] key_i,
    input logic [63:0]  nonce_i,

    // Words 12 and 13 of the next block, which count as one number, as they do in OpenSSL.
    // They can be written while `busy_o` is low.
    input logic [1:0]  counter_write_i,
    input logic [31:0] counter_word_i,

    // Starts a run of `beats_i` beats at the next block. The rest of its last block is dropped.
    input  logic        start_i,
    input  logic [20:0] beats_i,
    output logic        busy_o,

    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,

    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic [127:0] out_data_o
);
  generate
    if (Instances != 1 && Instances != 2 && Instances != 4) begin : gen_check
      initial $fatal(1, "Instances must be 1, 2 or 4");
    end
  endgenerate

  localparam logic [127:0] Constants = "k etyb-23 dnapxe";  // byte 0 is on the right
  localparam logic [1:0] LastInstance = 2'(Instances - 1);

  // Blocks go in at `issue` and come out at `retire`.
  logic [63:0] issue_counter_q, retire_counter_q;
  logic [1:0] issue_turn_q, retire_turn_q, row_q;
  logic [20:0] issue_beats_q, retire_beats_q;
  logic issuing_q, last_beat_q, issue, advance, retire_row, retire_block;

  logic [3:0] ready, done;
  logic [511:0] rows;  // row `row_q` of each instance's result

  genvar g;
  generate
    for (g = 0; g < 4; g++) begin : gen_instance
      if (g < Instances) begin : gen_rounds
        logic [511:0] block;

        chacha20_rounds rounds (
            .clk_i,
            .rst_i,
            .in_valid_i (issuing_q && issue_turn_q == 2'(g)),
            .in_ready_o (ready[g]),
            .in_block_i ({nonce_i, issue_counter_q, key_i, Constants}),
            .out_valid_o(done[g]),
            .out_ready_i(retire_block && retire_turn_q == 2'(g)),
            .out_block_o(block)
        );
        assign rows[128*g+:128] = block[{row_q, 7'd0}+:128];
      end else begin : gen_absent
        assign {ready[g], done[g], rows[128*g+:128]} = '0;
      end
    end
  endgenerate

  logic [127:0] mixed_row, input_row, keystream_q;
  logic keystream_valid_q, has_input;

  assign issue = issuing_q && ready[issue_turn_q];
  assign has_input = KeystreamOnly != 0 || in_valid_i;
  assign advance = !keystream_valid_q || (has_input && out_ready_i);
  assign retire_row = advance && done[retire_turn_q];
  assign retire_block = retire_row && (row_q == 2'd3 || last_beat_q);

  always_ff @(posedge clk_i) begin
    if (issue) begin
      issue_counter_q <= issue_counter_q + 64'd1;
      issue_turn_q <= (issue_turn_q + 2'd1) & LastInstance;
      issue_beats_q <= issue_beats_q - 21'd4;
      issuing_q <= issue_beats_q > 21'd4;
    end
    if (retire_row) begin
      row_q <= row_q + 2'd1;
      retire_beats_q <= retire_beats_q - 21'd1;
      last_beat_q <= retire_beats_q == 21'd2;
    end
    if (retire_block) begin
      retire_counter_q <= retire_counter_q + 64'd1;
      retire_turn_q <= (retire_turn_q + 2'd1) & LastInstance;
      row_q <= '0;
    end
    if (advance) keystream_valid_q <= retire_row;

    for (int i = 0; i < 2; i++) begin
      if (counter_write_i[i]) begin
        issue_counter_q[32*i+:32]  <= counter_word_i;
        retire_counter_q[32*i+:32] <= counter_word_i;
      end
    end
    if (start_i) begin
      issue_beats_q <= beats_i;
      retire_beats_q <= beats_i;
      issuing_q <= beats_i != '0;
      last_beat_q <= beats_i == 21'd1;
    end
    if (rst_i) begin
      {issue_turn_q, retire_turn_q, row_q, retire_beats_q} <= '0;
      {issuing_q, keystream_valid_q} <= '0;
    end
  end

  logic [511:0] retiring_input;

  assign retiring_input = {nonce_i, retire_counter_q, key_i, Constants};
  assign input_row = KeystreamOnly != 0 ? '0 : retiring_input[{row_q, 7'd0}+:128];
  assign mixed_row = rows[{retire_turn_q, 7'd0}+:128];

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 4; i++) begin
      if (advance) keystream_q[32*i+:32] <= mixed_row[32*i+:32] + input_row[32*i+:32];
    end
  end

  assign busy_o = retire_beats_q != '0 || keystream_valid_q;
  assign in_ready_o = KeystreamOnly == 0 && keystream_valid_q && out_ready_i;
  assign out_valid_o = keystream_valid_q && has_input;
  assign out_data_o = KeystreamOnly != 0 ? keystream_q : keystream_q ^ in_data_i;
endmodule
