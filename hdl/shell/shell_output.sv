// Cuts an engine's output stream to length, and sends it to the sink or, in words, to the bus.
module shell_output #(
    parameter int WordBits = 64,
    // The next transfer's beats may follow at once. Otherwise beats beyond the length are dropped.
    parameter bit Chained = 0
) (
    input  logic                  clk_i,
    input  logic                  rst_i,
    input  logic                  start_i,
    input  logic [          23:0] length_i,
    input  logic                  to_sink_i,
    input  logic [           5:0] skip_i,
    output logic                  done_o,

    input  logic                  beat_valid_i,
    output logic                  beat_ready_o,
    input  logic [         127:0] beat_data_i,

    output logic                  word_valid_o,
    input  logic                  word_ready_i,
    output logic [  WordBits-1:0] word_data_o,
    output logic [WordBits/8-1:0] word_strobes_o,
    output logic                  word_last_o,

    input  logic                  clear_i,
    output logic [           4:0] moved_bytes_o,  // in this cycle
    output logic [           4:0] sink_bytes_o,   // likewise
    output logic [          31:0] checksum_o
);
  logic valid, ready, due, last, to_sink_q, gearbox_ready, sink_ready;
  logic [127:0] data;
  logic [4:0] bytes;
  logic [15:0] mask;
  // Each byte with its strobe above it.
  logic [16*9-1:0] beat_lanes;
  logic [WordBits/8*9-1:0] word_lanes;

  shell_skid #(
      .Bits(128),
      .Alternates(Chained)
  ) u_skid (
      .clk_i,
      .rst_i,
      .in_valid_i (beat_valid_i),
      .in_ready_o (beat_ready_o),
      .in_data_i  (beat_data_i),
      .out_valid_o(valid),
      .out_ready_i(ready),
      .out_data_o (data)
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

  always_ff @(posedge clk_i) if (start_i) to_sink_q <= to_sink_i;

  assign ready = (to_sink_q ? sink_ready : gearbox_ready) && (due || !Chained);
  assign done_o = !due;
  assign moved_bytes_o = valid && ready && due ? bytes : '0;

  shell_sink u_sink (
      .clk_i,
      .clear_i,
      .start_i,
      .skip_i,
      .valid_i(valid && due && to_sink_q),
      .ready_o(sink_ready),
      .data_i (data),
      .bytes_i(bytes),
      .taken_o(sink_bytes_o),
      .checksum_o
  );

  genvar i;
  generate
    for (i = 0; i < 16; i++) begin : g_beat_lane
      assign beat_lanes[9*i+:9] = {mask[i], data[8*i+:8]};
    end
    for (i = 0; i < WordBits / 8; i++) begin : g_word_lane
      assign {word_strobes_o[i], word_data_o[8*i+:8]} = word_lanes[9*i+:9];
    end
  endgenerate

  shell_gearbox #(
      .InBits (16 * 9),
      .OutBits(WordBits / 8 * 9)
  ) u_gearbox (
      .clk_i,
      .rst_i,
      .in_valid_i (valid && due && !to_sink_q),
      .in_ready_o (gearbox_ready),
      .in_data_i  (beat_lanes),
      .in_last_i  (last),
      .out_valid_o(word_valid_o),
      .out_ready_i(word_ready_i),
      .out_data_o (word_lanes),
      .out_last_o (word_last_o)
  );
endmodule
