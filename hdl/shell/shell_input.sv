// Turns words from the bus into an engine's input stream.
module shell_input #(
    parameter int WordBits = 64,
    // The next transfer's words may follow at once. Otherwise words beyond the length are dropped.
    parameter bit Chained = 0
) (
    input  logic                clk_i,
    input  logic                rst_i,
    input  logic                start_i,
    input  logic [        23:0] length_i,
    input  logic                aside_i,  // marks the transfer's beats
    output logic                free_o,   // the next start may come
    output logic                done_o,

    input  logic                word_valid_i,
    output logic                word_ready_o,
    input  logic [WordBits-1:0] word_data_i,

    output logic                beat_valid_o,
    input  logic                beat_ready_i,
    output logic [       127:0] beat_data_o,
    output logic [         4:0] beat_bytes_o,
    output logic                beat_last_o,
    output logic                beat_aside_o
);
  logic valid, ready, due, last, aside_q, unused_last;
  logic [127:0] data, masked;
  logic [4:0] bytes;
  logic [15:0] mask;

  shell_gearbox #(
      .InBits (WordBits),
      .OutBits(128)
  ) u_gearbox (
      .clk_i,
      .rst_i,
      .in_valid_i (word_valid_i),
      .in_ready_o (word_ready_o),
      .in_data_i  (word_data_i),
      .in_last_i  (1'b0),
      .out_valid_o(valid),
      .out_ready_i(ready && (due || !Chained)),
      .out_data_o (data),
      .out_last_o (unused_last)
  );

  shell_beats u_beats (
      .clk_i,
      .start_i,
      .length_i,
      .step_i (valid && ready && due),
      .due_o  (due),
      .last_o (last),
      .bytes_o(bytes),
      .mask_o (mask)
  );

  always_ff @(posedge clk_i) if (start_i) aside_q <= aside_i;

  genvar i;
  generate
    for (i = 0; i < 16; i++) begin : g_byte
      assign masked[8*i+:8] = mask[i] ? data[8*i+:8] : 8'h0;
    end
  endgenerate

  shell_skid #(
      .Bits(1 + 5 + 128),
      .Alternates(Chained)
  ) u_skid (
      .clk_i,
      .rst_i,
      .in_valid_i (valid && due),
      .in_ready_o (ready),
      .in_data_i  ({last, bytes, masked}),
      .out_valid_o(beat_valid_o),
      .out_ready_i(beat_ready_i),
      .out_data_o ({beat_last_o, beat_bytes_o, beat_data_o})
  );

  // The mark decides who takes the beat, so it comes straight from a register.
  logic [1:0] unused_flags;

  shell_skid #(
      .Bits(1)
  ) u_mark (
      .clk_i,
      .rst_i,
      .in_valid_i (valid && due),
      .in_ready_o (unused_flags[0]),
      .in_data_i  (aside_q),
      .out_valid_o(unused_flags[1]),
      .out_ready_i(beat_ready_i),
      .out_data_o (beat_aside_o)
  );

  assign free_o = !due;
  assign done_o = !due && !beat_valid_o;
endmodule
