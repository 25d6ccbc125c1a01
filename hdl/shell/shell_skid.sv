// A stage of a stream with every output registered, so that no path crosses it either way.
module shell_skid #(
    parameter int Bits = 128
) (
    input  logic            clk_i,
    input  logic            rst_i,
    input  logic            in_valid_i,
    output logic            in_ready_o,
    input  logic [Bits-1:0] in_data_i,
    output logic            out_valid_o,
    input  logic            out_ready_i,
    output logic [Bits-1:0] out_data_o
);
  logic [Bits-1:0] spare_q;

  always_ff @(posedge clk_i) begin
    if (in_ready_o) spare_q <= in_data_i;
    if (!out_valid_o || out_ready_i) begin
      out_data_o  <= in_ready_o ? in_data_i : spare_q;
      out_valid_o <= in_valid_i || !in_ready_o;
      in_ready_o  <= 1'b1;
    end else if (in_valid_i) begin
      in_ready_o <= 1'b0;
    end
    if (rst_i) begin
      out_valid_o <= 1'b0;
      in_ready_o  <= 1'b1;
    end
  end
endmodule
