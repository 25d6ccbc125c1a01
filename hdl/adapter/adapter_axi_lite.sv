// The handshakes of AXI4-Lite, for one access at a time. Responses are always accepted.
module adapter_axi_lite (
    input  logic clk_i,
    input  logic rst_i,
    input  logic write_i,
    input  logic read_i,
    output logic ready_o,
    output logic awvalid_o,
    input  logic awready_i,
    output logic wvalid_o,
    input  logic wready_i,
    input  logic bvalid_i,
    output logic arvalid_o,
    input  logic arready_i,
    input  logic rvalid_i
);
  logic address_taken_q, data_taken_q;

  assign awvalid_o = write_i && !address_taken_q;
  assign wvalid_o = write_i && !data_taken_q;
  assign arvalid_o = read_i && !address_taken_q;
  assign ready_o = (write_i && bvalid_i) || (read_i && rvalid_i);

  always_ff @(posedge clk_i) begin
    if ((awvalid_o && awready_i) || (arvalid_o && arready_i)) address_taken_q <= 1'b1;
    if (wvalid_o && wready_i) data_taken_q <= 1'b1;
    if (rst_i || ready_o) {address_taken_q, data_taken_q} <= '0;
  end
endmodule
