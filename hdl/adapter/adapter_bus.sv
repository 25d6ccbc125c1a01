// Times the accesses to a core's registers. One is asked for until it is done.
module adapter_bus #(
    // From the cycle in which a read is accepted to the one that has its data.
    parameter int Latency = 0
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic writes_i,
    input  logic reads_i,
    output logic done_o,
    output logic write_o,
    output logic read_o,
    input  logic ready_i
);
  // No CPU reads as soon after a write as we could, and a core's status may rely on that.
  localparam logic [7:0] SettlingCycles = 8'd4;

  logic [7:0] left_q;
  logic awaits_data_q;

  assign write_o = writes_i;
  assign read_o = reads_i && left_q == '0;
  assign done_o = awaits_data_q ? left_q == 8'd1 : ready_i && (write_o || (read_o && Latency == 0));

  always_ff @(posedge clk_i) begin
    if (left_q != '0) left_q <= left_q - 1'b1;
    if (done_o) awaits_data_q <= 1'b0;
    if (write_o && ready_i) left_q <= SettlingCycles;
    if (read_o && ready_i) {awaits_data_q, left_q} <= {Latency != 0, 8'(Latency)};
    if (rst_i) {awaits_data_q, left_q} <= '0;
  end
endmodule
