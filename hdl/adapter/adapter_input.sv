// Cuts a message's text or associated data into a core's words. An empty one is one word of no bytes.
module adapter_input #(
    parameter int WordBytes = 4,
    parameter int UnitBytes = 4
) (
    input  logic                   clk_i,
    input  logic                   begin_i,
    input  logic                   empty_i,
    input  logic                   beat_valid_i,
    output logic                   beat_ready_o,
    input  logic [          127:0] beat_data_i,
    input  logic [            4:0] beat_bytes_i,
    input  logic                   beat_last_i,
    output logic                   valid_o,
    input  logic                   ready_i,
    output logic [8*WordBytes-1:0] data_o,
    output logic [            9:0] bytes_o,
    output logic                   first_o,
    output logic                   last_o
);
  logic empty_q;

  always_ff @(posedge clk_i) begin
    empty_q <= begin_i && empty_i;
    if (valid_o && ready_i) first_o <= 1'b0;
    if (begin_i) first_o <= 1'b1;
  end

  adapter_resize #(
      .InBytes  (16),
      .OutBytes (WordBytes),
      .UnitBytes(UnitBytes)
  ) u_resize (
      .clk_i,
      .rst_i(begin_i),
      .in_valid_i(beat_valid_i || empty_q),
      .in_ready_o(beat_ready_o),
      .in_data_i(empty_q ? '0 : beat_data_i),
      .in_bytes_i(empty_q ? '0 : 10'(beat_bytes_i)),
      .in_last_i(beat_last_i || empty_q),
      .out_valid_o(valid_o),
      .out_ready_i(ready_i),
      .out_data_o(data_o),
      .out_bytes_o(bytes_o),
      .out_last_o(last_o)
  );
endmodule
