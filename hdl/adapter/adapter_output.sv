// Turns a core's words into the beats of a request, which ends where one of the words does.
module adapter_output #(
    parameter int WordBytes = 4,
    parameter int UnitBytes = 4
) (
    input  logic                   clk_i,
    input  logic                   rst_i,
    input  logic                   start_i,
    input  logic [           23:0] out_length_i,
    output logic                   due_o,    // the request lacks words
    output logic [            9:0] bytes_o,  // that the next one must have
    output logic                   last_o,   // and whether it is the request's last
    input  logic                   valid_i,
    output logic                   ready_o,
    input  logic [8*WordBytes-1:0] data_i,
    output logic                   out_valid_o,
    input  logic                   out_ready_i,
    output logic [          127:0] out_data_o
);
  logic [23:0] left_q;
  logic [9:0] unused_bytes;
  logic ready, unused_last;

  assign bytes_o = last_o ? left_q[9:0] : 10'(WordBytes);
  assign ready_o = ready && due_o;

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_o) begin
      left_q <= left_q - 24'(WordBytes);
      last_o <= left_q <= 24'(2 * WordBytes);
      due_o  <= !last_o;
    end
    if (start_i) begin
      left_q <= out_length_i;
      last_o <= out_length_i <= 24'(WordBytes);
      due_o  <= out_length_i != '0;
    end
    if (rst_i) due_o <= 1'b0;
  end

  adapter_resize #(
      .InBytes  (WordBytes),
      .OutBytes (16),
      .UnitBytes(UnitBytes)
  ) u_resize (
      .clk_i,
      .rst_i,
      .in_valid_i(valid_i && due_o),
      .in_ready_o(ready),
      .in_data_i(data_i),
      .in_bytes_i(bytes_o),
      .in_last_i(last_o),
      .out_valid_o,
      .out_ready_i,
      .out_data_o,
      .out_bytes_o(unused_bytes),
      .out_last_o(unused_last)
  );
endmodule
